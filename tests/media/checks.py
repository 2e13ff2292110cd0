"""What the tests of `media` share. Expected values come from the ffmpeg command."""

import json
import subprocess
from types import SimpleNamespace

import numpy as np

from gatcaru.export.context import ExportContext
from gatcaru.media.source import probe
from gatcaru.progress import silent
from gatcaru.summary import Record
from tests.made import ffmpeg


def pieces(source, spans):
    return [(source, span) for span in spans]


def generate(path, picture="testsrc2=s=160x96:r=25", sound=None, options="", seconds=1):
    """A video of ffmpeg's own sources."""
    inputs = [part for graph in (picture, sound) if graph for part in ("-f", "lavfi", "-i", graph)]
    ffmpeg(*inputs, "-t", seconds, "-preset", "veryfast", *options.split(), path)
    return path


def read_tracks(path, rate):
    """A timeline's tracks as OpenTimelineIO reads them. It has no wheel for our Python."""
    options = ["-a", f"rate={rate}"] if path.suffix == ".edl" else []
    text = subprocess.check_output(["otiocat", path, *options])
    return json.loads(text, object_hook=lambda fields: SimpleNamespace(**fields)).tracks.children


def ranges(track):
    """The first frame and the number of frames of each item."""
    spans = (item.source_range for item in track.children)
    return [(span.start_time.value, span.duration.value) for span in spans]


def describe(path):
    command = "ffprobe -v error -of json -show_streams -show_format -show_chapters".split()
    return json.loads(subprocess.check_output([*command, path]))


def pictures(path, pixels="gray", filters="null"):
    """Every frame, as (frames, height, width, channels)."""
    stream = describe(path)["streams"][0]
    raw = ("-vsync", "passthrough", "-vf", filters, "-pix_fmt", pixels, "-f", "rawvideo", "-")
    shape = (-1, stream["height"], stream["width"], 1 if pixels == "gray" else 3)
    return np.frombuffer(ffmpeg("-i", path, *raw), np.uint8).reshape(shape).astype(np.float32)


def nearest(frames, originals):
    """For each frame, the index of the most similar original."""
    a, b = (x.reshape(len(x), -1) - 128 for x in (frames, originals))
    return ((b * b).sum(1) - 2 * a @ b.T).argmin(1).tolist()


def context(videos, scenes, **fields):
    """For a summary of videos {path: duration}, with scenes (end, selected) or (end, selected, more)."""
    starts_s = [0, *(scene[0] for scene in scenes)]
    sources = [{"path": str(path), "duration_s": seconds} for path, seconds in videos.items()]
    record = Record(
        video=sources[0] | {"duration_s": starts_s[-1]},
        sources=sources if len(sources) > 1 else [],
        text="",
        scores={"step_s": 2, "values": [0]},
        scenes=[
            {"start_s": start_s, "end_s": end_s, "score": 0.5, "selected": kept, **dict(*more)}
            for start_s, (end_s, kept, *more) in zip(starts_s, scenes, strict=False)
        ],
        **fields,
    )
    return ExportContext(record, [*map(probe, videos)], next(iter(videos)).parent, 1080, silent)
