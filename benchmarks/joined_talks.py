"""The chapters of two talks that are joined under one still picture.

    python -m benchmarks.joined_talks FIRST SECOND WORK

A chapter should begin near the join, and the titles should name the topics. It needs ffmpeg.
"""

import sys
from pathlib import Path

import gatcaru
from benchmarks.edits import ffmpeg
from gatcaru.media.sound import SAMPLE_RATE, read_sound
from gatcaru.times import clock


def main(first: Path, second: Path, work: Path) -> None:
    join_s, second_s = (len(read_sound(talk)) / SAMPLE_RATE for talk in (first, second))
    work.mkdir(parents=True, exist_ok=True)
    if not (video := work / f"{first.stem}+{second.stem}.mkv").exists():
        graph = f"[0:a][1:a]concat=v=0:a=1;smptebars=s=256x144:r=1:d={join_s + second_s}"
        ffmpeg("-i", first, "-i", second, "-filter_complex", graph, "-c:a", "flac", video)
    summary = gatcaru.Summarizer(captioner="none").caption(video)
    for chapter in summary.chapters:
        print(clock(chapter.start_s), chapter.title)
    distance_s = min(abs(chapter.start_s - join_s) for chapter in summary.chapters)
    print(f"The join is at {clock(join_s)}, and a chapter begins {distance_s:.1f} s from it.")
    print(summary.text)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]))
