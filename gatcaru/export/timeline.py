"""The cut as a timeline of the source files, for an editor: OpenTimelineIO and CMX 3600."""

import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from gatcaru.export.context import ExportContext
from gatcaru.files import write_text
from gatcaru.media.cut import main_source
from gatcaru.media.source import Source
from gatcaru.media.timecode import Timebase, nearest_rate
from gatcaru.summary import Scene
from gatcaru.times import Span

_RECORD_START = "01:00:00:00"  # Where timelines begin by custom.
_RESERVED_REELS = ("", "AX", "BL", "BLK", "BLACK", "BARS")
_MOST_EVENTS = 999


@dataclass(frozen=True)
class _Event:
    """The part of a scene that lies in one source, on that source's clock."""

    scene: Scene
    source: Source
    span: Span
    source_duration_s: float


def write_otio(context: ExportContext, folder: Path) -> None:
    """`timeline.otio`, in which each clip counts frames at its own source's rate."""
    events = _events(context)
    kinds = ("Video", "Audio")[: 1 + any(event.source.audio_tracks for event in events)]
    tracks = [
        _object(
            "Track.1",
            name=kind,
            kind=kind,
            children=[_otio_item(event, number, kind) for number, event in enumerate(events, 1)],
        )
        for kind in kinds
    ]
    main = _main(events)
    base = _timebase(main, _rate(main))
    timeline = _object(
        "Timeline.1",
        name=_name(Path(context.summary.video.path)),
        global_start_time=_otio_time(base.frame(_RECORD_START), base.rate),
        tracks=_object("Stack.1", name="tracks", children=tracks),
    )
    text = json.dumps(timeline, indent=1, ensure_ascii=False)
    write_text(folder / "timeline.otio", text.encode(errors="replace").decode() + "\n")


def write_edl(context: ExportContext, folder: Path) -> None:
    """`timeline.edl`, at the main source's frame rate or the nearest one with a timecode."""
    events = _events(context)
    main = _main(events)
    record = mode = _timebase(main, nearest_rate(1 / main.frame_s))
    reels = _reel_names(event.source for event in events)
    now = record.frame(_RECORD_START)
    lines = [f"TITLE: {_name(Path(context.summary.video.path))[:70]}", _count_mode(mode)]
    for number, event in enumerate(events, 1):
        base = _timebase(event.source, record.rate)
        first, length = _frames(event.source, event.span, base)
        times = [base.label(first), base.label(first + length)]
        times += [record.label(now), record.label(now := now + length)]
        tracks = "AA/V" if event.source.audio_tracks else "V"
        lines += ["", _count_mode(mode := base)] if base != mode else [""]
        lines.append(f"{number:03}  {reels[event.source]:8} {tracks:5} C        {' '.join(times)}")
        lines.append(f"* FROM CLIP NAME: {_name(event.source.path)}")
    write_text(folder / "timeline.edl", "\n".join(lines) + "\n")
    if any(_rate(event.source) != record.rate for event in events):
        context.notices.append(
            f"timeline.edl counts {record.rate:.5g} frames a second, which is not every video's "
            "rate, so its edits may be slightly off. timeline.otio (--export otio) is exact."
        )
    if len(events) > _MOST_EVENTS:
        context.notices.append(
            f"timeline.edl has over {_MOST_EVENTS} events, which some editors refuse. "
            "timeline.otio (--export otio) has no such limit."
        )


def _events(context: ExportContext) -> list[_Event]:
    return [
        _Event(scene, context.sources[index], span, context.summary.videos[index].duration_s)
        for scene, _ in context.summary.playlist()
        for index, span in context.summary.pieces(scene.span)
    ]


def _main(events: list[_Event]) -> Source:
    return main_source([(event.source, event.span) for event in events])


def _rate(source: Source) -> float:
    """A phone's rate wavers around a standard one, which is what an editor takes."""
    standard = nearest_rate(rate := 1 / source.frame_s)
    return standard if abs(standard / rate - 1) < 0.01 else rate


def _timebase(source: Source, rate: float) -> Timebase:
    return Timebase(rate, drop=";" in (source.timecode or "") and round(rate) % 30 == 0)


def _frames(source: Source, span: Span, base: Timebase) -> tuple[int, int]:
    """A span's first frame, counted from the source's timecode, and its number of frames."""
    first, stop = (round(time_s * base.rate) for time_s in span)
    label = source.timecode or "00:00:00:00"
    frames = int(label[9:]) * round(base.rate) // max(1, round(_rate(source)))
    return base.frame(f"{label[:9]}{frames}") + first, max(1, stop - first)


def _name(path: Path) -> str:
    return re.sub(r"[^\S ]", " ", path.name.encode(errors="replace").decode())


def _count_mode(base: Timebase) -> str:
    return "FCM: DROP FRAME" if base.drop else "FCM: NON-DROP FRAME"


def _reel_names(sources: Iterable[Source]) -> dict[Source, str]:
    """At most eight capitals and digits: the camera's own reel name, or else a distinct one."""
    reels: dict[Source, str] = {}
    for source in dict.fromkeys(sources):
        text = unicodedata.normalize("NFKD", source.reel or source.path.stem).upper()
        name = stem = re.sub("[^A-Z0-9]", "", text)[:8]
        numbers = map(str, count(1))
        while name in _RESERVED_REELS or (not source.reel and name in reels.values()):
            number = next(numbers).zfill(3)
            name = (stem or "REEL")[: 8 - len(number)] + number
        reels[source] = name
    return reels


def _otio_item(event: _Event, number: int, kind: str) -> dict[str, object]:
    source, name = event.source, _name(event.source.path)
    if kind == "Audio" and not source.audio_tracks:
        return _object("Gap.1", name="", source_range=_otio_range(source, event.span))
    media = _object(
        "ExternalReference.1",
        name=name,
        target_url=str(source.path.absolute()),  # Resolve takes a plain path, not a URL.
        available_range=_otio_range(source, (0, event.source_duration_s)),
    )
    return _object(
        "Clip.2",
        name=name,
        source_range=_otio_range(source, event.span),
        media_references={"DEFAULT_MEDIA": media},
        active_media_reference_key="DEFAULT_MEDIA",
        metadata={
            "gatcaru": event.scene.model_dump(include={"score", "caption", "speech"}),
            "Resolve_OTIO": {"Link Group ID": number},  # Picture and sound move together.
        },
    )


def _otio_range(source: Source, span: Span) -> dict[str, object]:
    base = _timebase(source, _rate(source))
    first, length = (_otio_time(frames, base.rate) for frames in _frames(source, span, base))
    return _object("TimeRange.1", start_time=first, duration=length)


def _otio_time(frames: int, rate: float) -> dict[str, object]:
    return _object("RationalTime.1", rate=rate, value=float(frames))


def _object(schema: str, **fields: object) -> dict[str, object]:
    return {"OTIO_SCHEMA": schema, **fields}
