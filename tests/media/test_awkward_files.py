"""Files that people really have, each with known cuts and a beep on a flash."""

import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from gatcaru.media.cut import write_cut
from gatcaru.media.picture import stills
from gatcaru.media.scan import scan
from gatcaru.media.source import probe
from tests import made
from tests.made import CUTS_S, ffmpeg
from tests.media.checks import pieces

pytestmark = pytest.mark.needs("ffmpeg")

KINDS = {
    "plain.mp4": "-c copy",
    "offset.ts": "-c copy -output_ts_offset 4000",
    "offset.mkv": "-c copy -output_ts_offset 7",
    "mpeg2.mkv": "-c:v mpeg2video -q:v 3 -bf 2 -c:a ac3",
    "dvd.mpg": "-c:v mpeg2video -q:v 3 -bf 2 -c:a mp2",
    "no-duration.webm": "-c:v libvpx -b:v 300k -deadline realtime -c:a libopus -live 1",
    "b-frames.avi": "-c:v libx264 -c:a pcm_s16le",
    "xvid.avi": "-c:v mpeg4 -q:v 3 -c:a pcm_s16le",
    "surround.mp4": "-c:v copy -ac 6",
    "short-sound.mp4": "-c:v copy -af atrim=end=11.3",
    "late-sound.mkv": "-c:v copy -af atrim=start=0.7 -c:a flac",
    "sound-with-a-gap.mkv": "-c:v copy -af aselect=not(between(t\\,2\\,4)) -c:a flac",
    "ten-bit.mp4": "-c:v libx265 -x265-params log-level=none -preset ultrafast -pix_fmt yuv420p10le",
    "av1.mkv": "-c:v libaom-av1 -cpu-used 8 -usage realtime -c:a copy",
    "odd.mkv": "-vf scale=161:91 -c:v ffv1 -pix_fmt yuv444p -c:a copy",
    "full-range.mov": "-c:v mjpeg -q:v 3 -c:a copy",
    "wide-pixels.mp4": "-vf scale=80:90,setsar=2 -c:a copy",
}


def check_cut(path, folder, spans=((0.52, 3.0), (5.4, 8.0), (10.0, 12.0)), **options):
    """The cut has the right frames in the right shape, and each beep on its flash."""
    write_cut(pieces(probe(path, **options), spans), folder / "cut.mp4")
    frames = made.frames_of(folder / "cut.mp4")
    assert frames[0][1].shape == (90, 160, 3)
    assert np.abs(frames[0][1].mean((0, 1)) - made.picture(0, 0.52).mean((0, 1))).max() < 8
    shots = [(time_s, made.shot_of(frame)) for time_s, frame in frames]
    assert list(dict.fromkeys(shot for _, shot in shots if shot is not None)) == [0, 2, 3]
    flashes_s = [time_s for time_s, shot in shots if shot is None]
    assert flashes_s == pytest.approx([0.48, 4.08, 6.08], abs=0.042)
    assert made.beeps_s(made.sound_of(folder / "cut.mp4")) == pytest.approx(flashes_s, abs=0.045)
    with av.open(folder / "cut.mp4") as container:
        video, audio = container.streams.video[0], container.streams.audio[0]
        picture, sound = video.codec_context, audio.codec_context
        assert (picture.name, picture.format.name, sound.name) == ("h264", "yuv420p", "aac")
        assert float(video.duration * video.time_base) == pytest.approx(7.08, abs=0.005)


def edges_s(summary):
    return [scene.end_s for scene in summary.scenes]


@pytest.mark.parametrize("name", KINDS)
def test_boundaries_sync_and_shape(name, film, quick, tmp_path):
    ffmpeg("-i", film, *KINDS[name].split(), path := tmp_path / name)
    summary = quick.caption(path)
    assert edges_s(summary) == pytest.approx([*CUTS_S, 12], abs=0.002)
    assert summary.video.losses == []
    check_cut(path, tmp_path)


def test_an_edit_list_hides_what_a_player_hides(film, quick, tmp_path):
    ffmpeg("-ss", 1.2, "-i", film, "-c", "copy", path := tmp_path / "trimmed.mp4")
    assert edges_s(quick.caption(path)) == pytest.approx([1.8, 4.2, 7.8, 10.8], abs=0.002)
    write_cut(pieces(probe(path), [(0, 1), (5, 7)]), tmp_path / "cut.mp4")
    assert made.beeps_s(made.sound_of(tmp_path / "cut.mp4")) == pytest.approx([1.8], abs=0.02)


def test_variable_and_fractional_frame_rates(quick, tmp_path):
    uneven_s = np.array([t for t in range(1200) if t % (2 if t // 150 % 2 else 10) == 0]) / 100
    for name, fps, times_s in (("vfr", 30, uneven_s), ("ntsc", Fraction(24000, 1001), None)):
        path = made.film(tmp_path / f"{name}.mp4", fps=fps, times_s=times_s)
        shown_s = np.array([time_s for time_s, _ in made.frames_of(path)])
        expected_s = shown_s[np.searchsorted(shown_s, np.array(CUTS_S) - 1e-6)]
        assert edges_s(quick.caption(path))[:3] == pytest.approx(expected_s, abs=0.001)
        spans = [(0.3 * n, 0.3 * n + 0.217) for n in range(30)] + [(10.5, 11.9)]
        write_cut(pieces(probe(path), spans), cut := tmp_path / "cut.mp4")
        flash_s = max(t for t, frame in made.frames_of(cut) if made.shot_of(frame) is None)
        assert made.beeps_s(made.sound_of(cut))[-1] == pytest.approx(flash_s, abs=0.01)


def test_a_frame_held_for_a_minute(quick, tmp_path):
    times_s = np.r_[np.arange(50), 1550 + np.arange(50)] / 25
    path = made.film(
        tmp_path / "screen.mp4", times_s=times_s, cuts_s=[62], flashes_s=[63], duration_s=64
    )
    assert edges_s(quick.caption(path)) == pytest.approx([62, 64], abs=0.041)
    write_cut(pieces(probe(path), [(30, 33), (62, 64)]), cut := tmp_path / "cut.mp4")
    shots = {round(time_s, 2): made.shot_of(frame) for time_s, frame in made.frames_of(cut)}
    assert (shots[0], shots[3], shots[4]) == (0, 1, None)
    assert made.beeps_s(made.sound_of(cut)) == pytest.approx([4], abs=0.01)


@pytest.mark.parametrize(
    ("matrix", "stored"),
    [
        ((0, 1, -1, 0), lambda x: np.rot90(x, 1)),  # A phone held upright.
        ((0, -1, 1, 0), lambda x: np.rot90(x, -1)),
        ((-1, 0, 0, -1), lambda x: np.rot90(x, 2)),
        ((-1, 0, 0, 1), lambda x: x[:, ::-1]),
        ((0, 1, 1, 0), lambda x: x.transpose(1, 0, 2)),
    ],
)
def test_upright_for_the_model_the_stills_and_the_cut(matrix, stored, tmp_path):
    upright = made.picture(0, size=(90, 160))
    path = made.write_video(tmp_path / "phone.mp4", [np.ascontiguousarray(stored(upright))] * 75)
    content = bytearray(path.read_bytes())
    a, b, c, d = (value << 16 for value in matrix)
    struct.pack_into(">5i", content, content.index(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(content)
    source, seen = probe(path), []
    scan(source, step_s=2, size=40, on_picture=seen.append)
    write_cut(pieces(source, [(2.2, 2.8)]), tmp_path / "cut.mp4")
    assert seen[-1][:6, :6].min() > 230
    for frame in (next(stills(source, [2.5], 512)), made.frames_of(tmp_path / "cut.mp4")[0][1]):
        assert np.abs(frame.astype(int) - upright).mean() < 6


def test_the_default_tracks_are_used_and_cover_art_is_not(film, tmp_path):
    ffmpeg("-i", film, "-frames:v", 1, art := tmp_path / "art.jpg")
    ffmpeg(
        *(
            "-i",
            film,
            "-i",
            art,
            "-f",
            "lavfi",
            "-i",
            "sine=d=12",
            "-map",
            1,
            "-map",
            "0:v",
            "-map",
            2,
        ),
        *("-map", "0:a", "-c:v", "copy", "-disposition:v:0", "attached_pic", "-disposition:a:0", 0),
        *("-disposition:a:1", "default", path := tmp_path / "tracks.mp4"),
    )
    check_cut(path, tmp_path)
    write_cut(pieces(probe(path, audio_track=1), [(2, 3)]), tmp_path / "first.mp4")
    assert made.sound_of(tmp_path / "first.mp4").std() > 0.05


def test_a_size_change_midway(film, quick, tmp_path):
    ffmpeg("-i", film, "-t", 6, "-an", "-bf", 0, one := tmp_path / "1.ts")
    ffmpeg(
        "-ss",
        6,
        "-i",
        film,
        "-an",
        "-bf",
        0,
        "-s",
        "96x96",
        "-aspect",
        1,
        "-output_ts_offset",
        6,
        two := tmp_path / "2.ts",
    )
    (path := tmp_path / "both.ts").write_bytes(one.read_bytes() + two.read_bytes())
    assert quick.caption(path).video.duration_s == pytest.approx(12, abs=0.05)
    write_cut(pieces(probe(path), [(1.5, 2.5), (9.5, 10.5)]), tmp_path / "cut.mp4")
    last = made.frames_of(tmp_path / "cut.mp4")[-1][1]
    assert made.shot_of(last[:, 40:120]) == 3 and last[:, :30].max() < 20


def test_interlaced_video_is_not_combed(tmp_path):
    frames = [np.full((96, 160, 3), 30, np.uint8) for _ in range(20)]
    for index, frame in enumerate(frames):
        frame[:, index * 6 : index * 6 + 30] = 220
    made.write_video(fast := tmp_path / "fast.mp4", frames, fps=50)
    flags = ("-vf", "interlace=lowpass=0", "-flags", "+ilme+ildct", "-crf", 10)
    ffmpeg("-i", fast, *flags, path := tmp_path / "fields.mp4")
    write_cut(pieces(probe(path), [(0, 0.4)]), tmp_path / "cut.mp4")
    before, after = (
        np.abs(np.diff(made.frames_of(p)[4][1].astype(int), axis=0)).mean()
        for p in (path, tmp_path / "cut.mp4")
    )
    assert before > 8 and after < 1


def test_hdr_is_not_washed_out(film, tmp_path):
    to_hdr = "zscale=tin=bt709:pin=bt709:min=170m:t=smpte2084:p=bt2020:m=2020_ncl:npl=203"
    tags = ("-color_trc", "smpte2084", "-color_primaries", "bt2020", "-colorspace", "bt2020nc")
    hdr = tmp_path / "hdr.mkv"
    ffmpeg("-i", film, "-t", 0.4, "-vf", f"{to_hdr},format=yuv420p10le", *tags, "-c:v", "ffv1", hdr)
    write_cut(pieces(probe(hdr), [(0, 0.4)]), cut := tmp_path / "cut.mp4")
    true, untreated, ours = (
        np.ptp(made.frames_of(p)[0][1], axis=2).mean() for p in (film, hdr, cut)
    )
    assert untreated < 0.4 * true and ours > 0.6 * true
    with av.open(cut) as container:
        assert container.streams.video[0].codec_context.color_trc == 1


@pytest.mark.parametrize("name", ["fast.mp4", "a.mkv"])
def test_a_truncated_download_is_used_as_far_as_it_goes(name, film, quick, tmp_path):
    ffmpeg(
        "-i",
        film,
        "-c",
        "copy",
        *(["-movflags", "faststart"] * name.endswith("4")),
        path := tmp_path / name,
    )
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    summary = quick.summarize(path)
    assert 5 < summary.video.duration_s < 10
    assert "cut short" in (summary.save(tmp_path) / "summary.json").read_text()


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_damage_midway_is_passed_over_and_reported(name, film, quick, tmp_path):
    ffmpeg("-i", film, "-c", "copy", path := tmp_path / name)
    content = bytearray(path.read_bytes())
    middle = len(content) * 2 // 5
    content[middle : middle + 6000] = np.random.default_rng(0).bytes(6000)
    path.write_bytes(content)
    summary = quick.summarize(path, length="100%")
    assert summary.video.duration_s == pytest.approx(12, abs=0.1)
    assert "damaged" in summary.video.losses[0]
    assert made.shot_of(made.frames_of(summary.save(tmp_path) / "summary.mp4")[-1][1]) == 3


def test_joins_do_not_click(tmp_path):
    hum = 0.8 * np.sin(np.arange(4 * made.RATE) * 2 * np.pi * 50 / made.RATE)
    path = made.write_video(tmp_path / "hum.mp4", [made.picture(0)] * 100, sound=hum)
    write_cut(
        pieces(probe(path), [(0.5, 1.005), (2.015, 3)]), tmp_path / "cut.mp4"
    )  # From crest to trough.
    assert np.abs(np.diff(made.sound_of(tmp_path / "cut.mp4"))).max() < 0.05
