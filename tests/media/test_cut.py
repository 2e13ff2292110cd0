"""One film from unlike clips: its shape, colours, sound and tracks."""

import re
import subprocess
from datetime import UTC, datetime

import numpy as np
import pytest

from gatcaru.export.video import write_clips, write_video
from gatcaru.media import mix
from gatcaru.media.cut import write_cut
from gatcaru.media.picture import stills
from gatcaru.media.sound import SAMPLE_RATE, sound_in, whole_sound
from gatcaru.media.source import probe
from gatcaru.media.text_tracks import TextTrack
from gatcaru.times import Cue
from tests import made
from tests.made import RATE, ffmpeg
from tests.media.checks import context, describe, generate, pictures

pytestmark = pytest.mark.needs("ffmpeg")

GREEN = (70, 160, 90)
TO_HDR = "zscale=tin=bt709:pin=bt709:p=bt2020:m=2020_ncl:r=tv:npl=203:agamma=0:t="
HDR_TAGS = "-pix_fmt yuv420p10le -color_primaries bt2020 -colorspace bt2020nc -color_trc"


def whole(paths, seconds=1):
    return [(probe(path), (0, seconds)) for path in paths]


def level_db(samples):
    return 10 * np.log10(np.mean(samples**2) + 1e-20)


def stereo(path):
    return np.frombuffer(ffmpeg("-i", path, "-f", "f32le", "-"), "f4").reshape(-1, 2)


def test_one_colour_stays_one_colour_however_it_is_stored(tmp_path):
    kinds = [
        ("1280x720", "scale=out_color_matrix=bt709", "-pix_fmt yuv420p -colorspace unknown"),
        ("320x180", "scale=out_color_matrix=bt601", "-pix_fmt yuv420p -colorspace unknown"),
        ("1280x720", "scale=out_color_matrix=bt601", "-pix_fmt yuv420p -colorspace smpte170m"),
        ("320x180", "scale=out_color_matrix=bt709", "-pix_fmt yuvj420p -colorspace bt709"),
        ("320x180", "null", "-c:v libx264rgb -pix_fmt rgb24"),
        ("320x180", f"{TO_HDR}smpte2084", f"{HDR_TAGS} smpte2084"),
        ("320x180", f"{TO_HDR}arib-std-b67", f"{HDR_TAGS} arib-std-b67"),
    ]
    colour = f"color=0x{bytes(GREEN).hex()}:r=2"
    paths = [
        generate(
            tmp_path / f"{number}.mp4",
            f"{colour}:s={size},format=gbrp",
            None,
            f"-vf {convert} {options}",
        )
        for number, (size, convert, options) in enumerate(kinds)
    ]
    for path in paths:
        assert next(stills(probe(path), [0], 64))[9, 9].tolist() == pytest.approx(GREEN, abs=5), (
            path
        )
    for order in (paths, paths[1:2]):
        write_cut(whole(order, 0.1), cut := tmp_path / "cut.mp4", resolution=90)
        assert describe(cut)["streams"][0]["color_space"] in ("bt709", "smpte170m")
        colours = pictures(cut, "rgb24", "scale=flags=accurate_rnd+full_chroma_int")[:, 40, 80]
        assert len(colours) == len(order) and np.abs(colours - GREEN).max() <= 6


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_highlights_are_compressed_and_not_clipped(transfer, tmp_path):
    ramp = "color=s=220x16:r=2,geq=16+X:128:128"
    path = generate(tmp_path / "ramp.mp4", ramp, None, f"{HDR_TAGS} {transfer} -qp 0")
    row = next(stills(probe(path), [0], 512))[8].astype(int)
    white, peak = (127, 164) if transfer == "smpte2084" else (164, 219)  # 203 and 1,000 nits.
    assert np.ptp(row, axis=1).max() <= 3 and np.diff(row[:, 1]).min() >= -1
    assert row[0, 1] < 3 and 215 < row[white, 1] < 235 and row[peak, 1] > 250


def test_unlike_clips_are_upright_undistorted_and_in_sync(tmp_path):
    def clip(name, size, rate, turn="", sound=True):
        """A grey picture with a square in the middle, whose top half flashes with a beep."""
        side = min(size) // 2
        box = f"drawbox=(iw-{side})/2:(ih-{side})/2:{side}"
        picture = (
            f"color=0x404040:s={size[0]}x{size[1]}:r={rate},{box}:{side}:0xa0a0a0:fill,"
            f"{box}:{side // 2}:white:fill:enable='gte(t,0.5)'{turn}"
        )
        beep = "aevalsrc='0.3*sin(6000*t)*between(t,0.5,0.6)':s=44100"
        return generate(tmp_path / name, picture, beep if sound else None)

    stored = clip("stored.mp4", (96, 160), 30, ",transpose=clock")
    ffmpeg("-i", stored, "-c", "copy", "-metadata:s:v", "rotate=90", phone := tmp_path / "up.mp4")
    paths = [
        phone,
        clip("silent.mp4", (160, 90), 24, sound=False),
        clip("fast.mp4", (320, 180), 60),
        clip("anamorphic.mp4", (160, 120), 50, ",scale=80:120"),
    ]
    write_cut(whole(paths), cut := tmp_path / "cut.mp4")
    frames = made.frames_of(cut)
    assert (len(frames), frames[0][1].shape) == (30 + 24 + 60 + 50, (180, 320, 3))
    for second in range(4):
        flash_s, frame = next(f for f in frames if f[0] >= second and f[1][80, 160, 0] > 220)
        rows, columns = np.nonzero(frame[..., 0] > 112)
        assert np.ptp(rows) == pytest.approx(np.ptp(columns), abs=2)
        assert flash_s == pytest.approx(second + 0.5, abs=0.002) and frame[100, 160, 0] < 180
    assert made.beeps_s(made.sound_of(cut)) == pytest.approx([0.5, 2.5, 3.5], abs=0.01)
    export = context(dict.fromkeys(paths, 1), [(0.5, False), (1.5, True), (4, False)])
    write_clips(export, tmp_path)
    shapes = [pictures(path).shape[:3] for path in sorted(tmp_path.glob("clips/*"))]
    assert shapes == [(15, 160, 96), (12, 90, 160)]


def test_loudness_agrees_with_ffmpeg(tmp_path):
    path = generate(
        tmp_path / "a.mp4", None, "anoisesrc=c=pink:a=0.3:seed=1,tremolo=0.5:1", "-ac 2", 4
    )
    command = ["ffmpeg", "-i", path, "-af", "ebur128", "-f", "null", "-"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    blocks = stereo(path)[: 4 * RATE].reshape(40, -1, 2).transpose(0, 2, 1)
    assert mix.loudness_lufs(blocks) == pytest.approx(
        float(re.findall(r"I: +(\S+)", log)[-1]), abs=0.3
    )


def test_clips_are_evened_without_raising_silence_or_clipping(tmp_path):
    click = "+0.7*between(t,0.9,0.901)"
    sounds = ["0.8*sin(3000*t)", "0.1*sin(3000*t)", f"0.02*sin(3000*t){click}", "0.001*sin(3000*t)"]
    paths = [
        generate(tmp_path / f"{number}.mp4", sound=f"aevalsrc='{sound}'")
        for number, sound in enumerate(sounds)
    ]
    write_cut(whole(paths), cut := tmp_path / "cut.mp4")
    samples = stereo(cut)
    levels = [level_db(samples[n * RATE + 4800 :][: RATE // 2]) for n in range(4)]
    assert np.ptp(levels[:2]) < 0.5 and levels[0] - levels[2] < 5 and np.abs(samples).max() < 1
    assert levels[3] == pytest.approx(-63, abs=1)
    write_cut(whole(paths[:1]), cut)
    assert level_db(stereo(cut)[4800:RATE]) == pytest.approx(-4.9, abs=0.5)


@pytest.mark.parametrize("right", ["-1*V", "-0.7*V+0.02*sin(900*t)", "V*if(lt(t,1),1,-1)"])
def test_a_voice_on_an_inverted_channel_is_kept(right, tmp_path):
    sound = f"aevalsrc='V|{right}'".replace("V", "0.3*sin(2000*t)")
    source = probe(generate(tmp_path / "v.mp4", sound=sound, seconds=4))
    write_cut([(source, (2.5, 4))], cut := tmp_path / "cut.mp4")
    heard = np.concatenate(list(whole_sound(source)), axis=1)[0]
    assert level_db(heard[int(2.5 * SAMPLE_RATE) :]) == pytest.approx(-13.5, abs=2)
    assert level_db(stereo(cut).mean(1)) == pytest.approx(-13.5, abs=2)


def test_wide_stereo_is_left_as_it_is(tmp_path):
    noise = "anoisesrc=c=pink:a=0.3:seed=1[l];anoisesrc=c=pink:a=0.3:seed=2[r];[l][r]amerge"
    path = generate(tmp_path / "wide.mkv", sound=noise, options="-c:a flac", seconds=3)
    ours = np.concatenate(list(sound_in(probe(path), (0, 3), RATE, "stereo")), axis=1)
    np.testing.assert_allclose(ours.T, stereo(path), atol=1e-3)


def test_a_second_track_is_mixed_into_the_cut(tmp_path):
    tones = [f"-f lavfi -i aevalsrc=0.7*sin(2*PI*{hertz}*t)".split() for hertz in (300, 1000)]
    silent, path = generate(tmp_path / "silent.mp4"), tmp_path / "two.mkv"
    ffmpeg("-i", silent, *tones[0], *tones[1], *"-map 0 -map 1 -map 2 -t 1".split(), path)
    for tracks, expected in [((), [300]), ((2,), [1000]), ((None, 2), [300, 1000])]:
        source = probe(path, *tracks)
        assert (source.audio_tracks, source.audio_track) == (2, 2 if tracks == (2,) else 1)
        write_cut([(source, (0, 1))], cut := tmp_path / "cut.mp4")
        spectrum = np.abs(np.fft.rfft(samples := stereo(cut)[:RATE, 0])) * 2 / RATE
        assert np.flatnonzero(spectrum > 0.2).tolist() == expected and np.abs(samples).max() < 1


@pytest.mark.parametrize("speech", [None, "Größe zählt."])
def test_the_cut_has_named_tracks_and_nothing_of_the_rest(speech, tmp_path):
    tags = "-metadata location=+48.8577+002.2950/ -metadata title=Secret -timecode 10:00:00:00"
    path = generate(tmp_path / "a.mov", sound="sine", options=tags, seconds=4)
    scenes = [
        (2, False, {"caption": "A secret.", "speech": "Secret words."}),
        (4, True, {"caption": "A test card.", "speech": speech}),
    ]
    chapters = [{"start_s": 0, "title": "Eins"}, {"start_s": 1.5, "title": "Zwei"}]
    write_video(context({path: 4}, scenes, language="de", cut_chapters=chapters), tmp_path)
    found = describe(cut := tmp_path / "summary.mp4")
    tracks = [stream for stream in found["streams"] if stream["codec_type"] == "subtitle"]
    assert [
        (track["tags"]["handler_name"], track["tags"]["language"], track["disposition"]["default"])
        for track in tracks
    ] == [("Speech", "deu", 1), ("Descriptions", "und", 0)][not speech :]
    for track, text in zip(tracks, filter(None, [speech, "A test card."]), strict=True):
        assert text in ffmpeg("-i", cut, "-map", f"0:{track['index']}", "-f", "srt", "-").decode()
    ends_s = [
        (chapter["tags"]["title"], float(chapter["end_time"])) for chapter in found["chapters"]
    ]
    assert ends_s == [("Eins", 1.5), ("Zwei", 2)]
    assert b"ecret" not in cut.read_bytes() and not re.search("48.85|timecode", str(found))


@pytest.mark.parametrize(
    ("tags", "created"),
    [
        ("", None),
        ("creation_time=1970-01-01T00:00:01Z", None),
        ("creation_time=2024-05-06T07:08:09Z", datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC)),
        (
            "creation_time=2025-01-01T00:00:00Z com.apple.quicktime.creationdate=2024-05-06T09:08:09+0200",
            datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC),
        ),
    ],
)
def test_title_and_shooting_time(tags, created, tmp_path):
    options = " -metadata ".join(["-movflags use_metadata_tags", "title=Trip", *tags.split()])
    source = probe(generate(tmp_path / "a.mov", options=options))
    assert (source.title, source.created, source.timecode) == ("Trip", created, None)


def test_overlapping_cues_are_shown_together(tmp_path):
    track = TextTrack("Speech", [Cue(0, 0.9, "One"), Cue(0.3, 0.6, "Two")])
    write_cut(whole([generate(tmp_path / "a.mp4")]), cut := tmp_path / "cut.mp4", texts=[track])
    text = ffmpeg("-i", cut, "-f", "webvtt", "-").decode()
    assert re.findall(r"\.\d00|One|Two", text) == (
        ".000 .300 One .300 .600 One Two .600 .900 One".split()
    )
