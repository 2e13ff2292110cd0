"""Time the review app over loopback, on one short video and on 200 results of two hours each.

    python -m benchmarks.review FOLDER

FOLDER holds the videos that `benchmarks.speed` made. The results are written without any model.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import requests

from gatcaru.export.folder import Receipt
from gatcaru.files import fingerprint
from gatcaru.summary import Record, Scene, Scores, Video

_STARTS = {
    "CLI": ("-m", "gatcaru", "review", "--no-browser"),
    "API": ("-c", "import gatcaru, sys; gatcaru.review(sys.argv[1], browser=False)"),
}


def write_results(directory: Path, video: Path, duration_s: int, scenes: int, count: int) -> None:
    """Write `count` results that divide a video into even scenes, and keep every seventh."""
    spans = pairwise(np.linspace(0, duration_s, scenes + 1).round(3))
    record = Record(
        video=Video(path=str(video.absolute()), duration_s=duration_s),
        text="",
        scenes=[
            Scene(start_s=start_s, end_s=end_s, score=0.5, selected=number % 7 == 0)
            for number, (start_s, end_s) in enumerate(spans)
        ],
        scores=Scores(step_s=2, values=[0.5] * (duration_s // 2)),
    )
    for number in range(count):
        Receipt(fingerprint(video)).write(folder := directory / str(number))
        (folder / "summary.json").write_text(record.to_json(), encoding="utf-8")


def time_app(directory: Path, segment: int, start: Sequence[str]) -> list[float]:
    """Seconds to start, to list the results, to open one, and to convert a segment of its video."""
    command = [sys.executable, *start, str(directory)]
    marks = [time.perf_counter()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:

        def get(path: str) -> requests.Response:
            (response := requests.get(url + path, timeout=120)).raise_for_status()
            marks.append(time.perf_counter())
            return response

        try:
            assert server.stdout
            url = server.stdout.readline().split()[-1]
            marks.append(time.perf_counter())
            first = get("videos").json()["videos"][0]["id"]
            get(f"videos/{first}/video")
            get(f"videos/{first}/segments/{segment}.mp4")
        finally:
            server.terminate()
    return np.diff(marks).tolist()


if __name__ == "__main__":
    print("| Results | Start | List | Open | Convert and seek |\n|---|---|---|---|---|")
    for name, duration_s, scenes, count in (("short", 9, 5, 1), ("2h", 7200, 1500, 200)):
        with tempfile.TemporaryDirectory() as scratch:
            video = Path(sys.argv[1], f"{name}.mp4")
            write_results(Path(scratch), video, duration_s, scenes, count)
            for way, start in _STARTS.items():
                times_s = time_app(Path(scratch), duration_s // 7, start)
                print(f"| {count} of {name}, {way} |", *(f"{time_s:.2f} |" for time_s in times_s))
