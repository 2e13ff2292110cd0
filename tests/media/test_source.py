from pathlib import Path

import numpy as np
import pytest

from gatcaru import GatcaruError
from gatcaru.media.picture import stills
from gatcaru.media.scan import scan
from gatcaru.media.sound import sound_in
from gatcaru.media.source import probe
from tests import made


@pytest.mark.parametrize(
    "content",
    [
        "ffconcat version 1.0\nfile film.mp4\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:12\n#EXTINF:12,\nfilm.mp4\n#EXT-X-ENDLIST\n",
        "just some text",
    ],
)
def test_only_the_named_file_is_ever_opened(content, film):
    (path := film.with_name("script.mp4")).write_text(content)
    with pytest.raises(GatcaruError, match="is not a video"):
        probe(path)


def test_a_url_is_refused():
    with pytest.raises(GatcaruError, match="is a URL"):
        probe(Path("http://127.0.0.1:9/a.mp4"))


def test_tags_need_not_be_utf8(film, tmp_path):
    (path := tmp_path / "old.mp4").write_bytes(film.read_bytes().replace(b"Handler", b"Hand\xe9er"))
    assert probe(path).stated_s == 12


def test_limits(tmp_path):
    long = made.write_video(tmp_path / "long.mkv", [made.picture(0)] * 2, times_s=[0, 25 * 3600])
    with pytest.raises(GatcaruError, match="24 hours"):
        probe(long)
    (huge := tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W9000 H5000 F25:1 C420\nFRAME\n")
    with pytest.raises(GatcaruError, match="8K"):
        probe(huge)


def test_skipping_and_seeking_give_the_frames_of_a_plain_decode(film):
    frames, source = made.frames_of(film), probe(film)
    indexes = [0, 1, 2, 46, 47, 48, 175, 176, 250, 299]
    for index, still in zip(
        indexes, stills(source, [i / 25 + 0.01 for i in indexes], 512), strict=True
    ):
        errors = [
            np.abs(still.astype(int) - frame).mean()
            for _, frame in frames[max(0, index - 9) : index + 9]
        ]
        assert errors[min(index, 9)] < min(errors) + 0.1
    seen, decoded = [], []
    scanned = scan(
        source,
        step_s=2,
        size=16,
        on_picture=seen.append,
        on_thumbnail=lambda t, _: decoded.append(t),
    )
    assert [made.shot_of(frame) for frame in seen] == [None, 1, 1, None, 3, None]
    assert len(decoded) < 200 and scanned.frame_times_s == pytest.approx(np.arange(300) / 25)


@pytest.mark.needs("ffmpeg")
def test_sound_agrees_with_the_ffmpeg_command(film):
    ours = np.concatenate(list(sound_in(probe(film), (6.5, 7.5), made.RATE)), axis=1)[0]
    np.testing.assert_allclose(ours, made.sound_of(film)[312000:360000], atol=0.01)
