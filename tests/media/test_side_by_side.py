"""Decoding and encoding in parts gives what one decoder and one encoder give."""

import av
import numpy as np
import pytest

from gatcaru.media.cut import write_cut
from gatcaru.media.gops import closed_groups
from gatcaru.media.picture import stills
from gatcaru.media.scan import scan
from gatcaru.media.source import probe
from tests.made import ffmpeg
from tests.media.checks import generate, nearest, pictures, pieces

pytestmark = pytest.mark.needs("ffmpeg")

CLOSED = "-c:v libx264 -x264-params keyint=30:scenecut=0"
X265 = "-c:v libx265 -x265-params log-level=none:keyint=30:scenecut=0"


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(3), raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


def group_sizes(path):
    with av.open(path) as container:
        groups = closed_groups(container.demux(video=0), probe(path).nal_reader, 24)
        return [len(list(group)) for group in groups]


def check_scan(path, originals):
    seen = []
    found = scan(probe(path), step_s=0.4, size=96, on_picture=seen.append)
    assert found.decode_warnings == []
    assert found.frame_times_s == pytest.approx(np.arange(len(originals)) / 25, abs=0.002)
    assert nearest(np.array(seen, "f4"), originals) == list(range(5, len(originals), 10))
    assert np.abs(seen - originals[5::10]).mean() < 4


@pytest.mark.parametrize(
    ("name", "options", "sizes"),
    [
        ("closed.mp4", CLOSED, [30] * 10),
        ("closed.ts", CLOSED, [30] * 10),
        ("intra.mkv", "-g 1", [24] * 12 + [12]),
        ("uneven.mp4", "-sc_threshold 0 -force_key_frames 1.2,2.4,10.8", [30, 30, 210, 30]),
        ("open.mp4", f"{CLOSED}:open-gop=1:b-adapt=0", [300]),
        ("closed-hevc.mp4", f"{X265}:open-gop=0", [30] * 10),
        ("closed-hevc.ts", f"{X265}:open-gop=0", [30] * 10),
        ("open-hevc.mp4", X265, [300]),
    ],
)
def test_the_first_pass_splits_only_closed_groups(name, options, sizes, tmp_path):
    path = generate(tmp_path / name, "testsrc2=s=96x96:r=25", options=options, seconds=12)
    assert group_sizes(path) == sizes
    check_scan(path, pictures(path, "rgb24"))


def test_parameters_that_change_once_among_the_frames_hold_to_the_end(tmp_path):
    first, second = (
        generate(tmp_path / name, f"testsrc2=s=96x96:r=25,{look}", options=options, seconds=6)
        for name, look, options in (
            ("a.mp4", "null", f"{CLOSED}:bframes=0"),
            ("b.mp4", "negate", f"{CLOSED}:bframes=0:cabac=0:8x8dct=0"),
        )
    )
    with av.open(path := tmp_path / "both.mp4", "w") as output:
        for number, part in enumerate((first, second)):
            with av.open(part) as container:
                stream = container.streams.video[0]
                if not number:
                    copy = output.add_stream_from_template(stream)
                header = stream.codec_context.extradata
                length = int.from_bytes(header[6:8])
                units = header[8 : 8 + length], header[11 + length :]
                sets = b"".join(len(unit).to_bytes(4) + unit for unit in units)
                for old in filter(lambda packet: packet.size, container.demux(stream)):
                    new = av.Packet((sets if number and not old.pts else b"") + bytes(old))
                    new.pts = new.dts = old.pts + int(6 * number / old.time_base)
                    new.time_base, new.duration = old.time_base, old.duration
                    new.is_keyframe, new.stream = old.is_keyframe, copy
                    output.mux(new)
    assert group_sizes(path) == [30] * 5 + [150]
    check_scan(path, np.concatenate([pictures(part, "rgb24") for part in (first, second)]))


def test_a_cut_in_parts_is_one_stream_with_every_frame_in_its_place(tmp_path):
    path = generate(tmp_path / "a.mp4", options=CLOSED, seconds=24)
    source, originals = probe(path), pictures(path)
    ranges = [(3, 20), (70, 71), (125, 140), (141, 150), (200, 480), (520, 555), (590, 600)]
    write_cut(pieces(source, [(a / 25, b / 25) for a, b in ranges]), cut := tmp_path / "cut.mp4")
    wanted = [index for bounds in ranges for index in range(*bounds)]
    assert nearest(pictures(cut), originals) == wanted
    ffmpeg("-xerror", "-err_detect", "explode", "-i", cut, "-f", "null", "-")
    with av.open(cut) as container:
        times_s = [frame.time for frame in container.decode(video=0)]
    assert times_s == pytest.approx(np.arange(len(wanted)) / 25, abs=0.001)

    indexes = list(range(4, 600, 37))
    found = np.array(list(stills(source, [index / 25 for index in indexes], 160)), "f4")
    assert nearest(found, pictures(path, "rgb24")) == indexes
