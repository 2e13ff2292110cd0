"""The cut as a timeline of the source, for an editor."""

import re
from pathlib import Path
from typing import Any

from gatcaru.export.context import ExportContext
from gatcaru.files import write_text

_TIMECODE_RATES = (24000 / 1001, 24, 25, 30000 / 1001, 30, 50, 60000 / 1001, 60)


def write_otio(context: ExportContext, folder: Path) -> None:
    """`timeline.otio`."""
    import opentimelineio as otio

    timeline = _timeline(
        context, 1 / context.source.frame_s, sound=context.source.audio_index is not None
    )
    write_text(folder / "timeline.otio", otio.adapters.write_to_string(timeline, "otio_json"))


def write_edl(context: ExportContext, folder: Path) -> None:
    """`timeline.edl`, in CMX 3600, at the nearest rate that has a timecode."""
    import opentimelineio as otio

    rate = min(_TIMECODE_RATES, key=lambda rate: abs(rate - 1 / context.source.frame_s))
    text = otio.adapters.write_to_string(
        _timeline(context, rate, sound=False), "cmx_3600", rate=rate
    )
    if context.source.audio_index is not None:  # The adapter writes picture only; B means both.
        text = re.sub(r"(?m)^(\d+ +\S+ +)V( +C )", r"\1B\2", text)
    write_text(folder / "timeline.edl", text)


def _timeline(context: ExportContext, rate: float, *, sound: bool) -> Any:
    import opentimelineio as otio

    def frames(start_s: float, end_s: float) -> Any:
        first, stop = round(start_s * rate), round(end_s * rate)
        times = (otio.opentime.RationalTime(value, rate) for value in (first, max(1, stop - first)))
        return otio.opentime.TimeRange(*times)

    path = context.source.path.absolute()
    name = " ".join(path.name.encode(errors="replace").decode().split())
    timeline = otio.schema.Timeline(name)
    for kind in ("Video", "Audio")[: 1 + sound]:
        track = otio.schema.Track(kind, kind=kind)
        for scene, _ in context.summary.playlist():
            media = otio.schema.ExternalReference(
                path.as_uri(), frames(0, context.summary.video.duration_s)
            )
            about = {"gatcaru": scene.model_dump(include={"score", "caption", "speech"})}
            track.append(otio.schema.Clip(name, media, frames(*scene.span), about))
        timeline.tracks.append(track)
    return timeline
