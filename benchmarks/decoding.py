"""Time `summarize` without words on a minute of phone video, beside ffmpeg only decoding it.

    python -m benchmarks.decoding DATA FOLDER [--make-only]

The video is 4K at 30 frames a second in 10-bit HLG HEVC, at 25 Mbit/s with a keyframe every
second. Encoding it is slow, so three seconds are encoded and then repeated by stream copy. They
play forwards and then backwards, which gives one long shot, as a phone does.
"""

import argparse
import os
import shutil
import subprocess
import time
from pathlib import Path

from benchmarks.edits import ffmpeg
from benchmarks.speed import timed

_FILTERS = (
    "fps=30,trim=end_frame=45,split[a][b];[b]reverse[c];[a][c]concat,"
    "zscale=tin=bt709:pin=bt709:min=709:t=arib-std-b67:p=bt2020:m=2020_ncl:npl=203,"
    "format=yuv420p10le,scale=1920:1080,format=yuv420p,noise=c0s=6:c0f=t,"
    "scale=3840:2160,format=yuv420p10le"
)
_ENCODING = (
    "-c:v libx265 -preset ultrafast -b:v 25M -x265-params keyint=30:log-level=none -tag:v hvc1 "
    "-color_trc arib-std-b67 -color_primaries bt2020 -colorspace bt2020nc"
)


def make_phone_video(data: Path, path: Path) -> None:
    """Write the minute of video, with sound."""
    part = path.with_name("phone-part.mp4")
    drone, film = data / "footage/drone-unedited.mp4", data / "clips/sintel-trailer.mp4"
    ffmpeg("-ss", 222, "-t", 2, "-i", drone, "-vf", _FILTERS, *_ENCODING.split(), part)
    inputs = ("-stream_loop", 19, "-i", part, "-stream_loop", 1, "-i", film)
    ffmpeg(*inputs, "-map", "0:v", "-map", "1:a", "-c", "copy", "-t", 60, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--make-only", action="store_true", help="write the video and stop")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    video, out, cache = (given.folder.absolute() / name for name in ("phone.mp4", "out", "cache"))
    if not video.exists():
        make_phone_video(given.data, video)
    if given.make_only:
        return
    os.environ["GATCARU_CACHE"] = str(cache)
    command = ("-m", "gatcaru", "summarize", "-o", out, "--captioner", "none", "--no-speech")
    timed(*command, given.data / "clips/bikes.mp4")  # Downloads and converts the models.
    for folder in cache.iterdir():
        if folder.name != "models":
            shutil.rmtree(folder, ignore_errors=True)
    shutil.rmtree(out)
    ours = timed(*command, video)
    began = time.perf_counter()
    subprocess.run(["ffmpeg", "-v", "error", "-i", video, "-f", "null", "-"], check=True)
    decoding_s = time.perf_counter() - began
    print("| summarize, s | Peak MB | ffmpeg decoding, s | Ratio |\n|---|---|---|---|")
    ratio = ours.seconds / decoding_s
    print(f"| {ours.seconds:.1f} | {ours.megabytes:.0f} | {decoding_s:.1f} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
