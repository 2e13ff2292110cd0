"""The text and the cut's chapters follow the kept scenes, unless the user wrote them."""

import hashlib
import json
import math
from collections.abc import Iterable

from gatcaru.errors import DownloadError
from gatcaru.summary import Chapter, Derived, Record, Scene
from gatcaru.text.cut_chapters import cut_chapters, on_source
from gatcaru.text.format_1 import judge_text
from gatcaru.text.gist import gist
from gatcaru.text.lines import Script, script_of
from gatcaru.text.writer import Writer
from gatcaru.times import Span


def refresh(record: Record, writer: Writer | None = None) -> list[str]:
    """Bring `text`, `cut_chapters` and `derived` up to date with the kept scenes, in place.

    If no scene is kept, the text is of all of them. Nothing changes if all is current, and a
    text or a title that the user wrote stays. An empty text is made again.

    Args:
        record: A new or an edited summary.
        writer: A language model to write them. Without one, no model runs. If it fails, they
            are plain and `record.complete` becomes False.

    Returns:
        Notices for the user.

    Example:
        >>> record.kept[0].selected = False
        >>> notices = refresh(record)
    """
    before, scenes = record.derived, _scenes_digest(record)
    is_same = before is not None and before.scenes == scenes
    is_empty = not record.text.strip()
    if before and is_same and not is_empty and (not writer or writer.name == before.writer):
        return []

    captions = {scene.caption for scene in record.scenes if scene.caption}
    made = before.captions if before else " ".join(sorted(map(_digest, captions)))
    script = script_of(record, edited=edited_captions(record))
    if before:
        is_own = not is_empty and _digest(record.text) != before.text
        stays = is_own
    else:
        verdict = "stale" if is_empty else judge_text(record)
        is_own, stays = verdict == "own", verdict == "own" or (verdict == "current" and not writer)

    notices = []
    own_titles = _own_titles(record)
    try:
        text, chapters = _write(record, script, own_titles, writer, keep_text=stays)
    except DownloadError as error:
        notices.append(f"{error} The text and the cut's chapter titles are plain instead.")
        record.complete, writer = False, None
        text, chapters = _write(record, script, own_titles, None, keep_text=stays)
    if before and before.writer and not writer and not notices:
        notices.append(
            f"The summary was edited, so what {before.writer} wrote is replaced by plain words "
            "from the kept scenes. Name the writer to have it written again."
        )
    if is_own and not is_same:
        notices.append(
            "The text is your own, so it does not follow the scenes. "
            "Make it empty to have it made again."
        )

    typed = {title for _, title in own_titles}
    record.text, record.cut_chapters = text, chapters
    record.derived = Derived(
        scenes=scenes,
        text=_digest("" if is_own else text),
        writer=writer.name if writer else None,
        titles=[_digest(chapter.title) for chapter in chapters if chapter.title not in typed],
        clips=record.clips,
        captions=made,
    )
    return notices


def edited_captions(record: Record) -> set[str]:
    """The captions that the user wrote. A summary of format 1 cannot tell, and gives none."""
    if not record.derived:
        return set()
    made = set(record.derived.captions.split())
    return {s.caption for s in record.scenes if s.caption and _digest(s.caption) not in made}


def accept_captions(record: Record, scenes: Iterable[Scene]) -> None:
    """Note that a model wrote these scenes' captions, so that they don't pass for edits."""
    if record.derived:
        made = {*record.derived.captions.split(), *(_digest(s.caption or "") for s in scenes)}
        record.derived.captions = " ".join(sorted(made))


def _write(
    record: Record,
    script: Script,
    own_titles: list[tuple[Span, str]],
    writer: Writer | None,
    *,
    keep_text: bool,
) -> tuple[str, list[Chapter]]:
    if keep_text:
        text = record.text
    else:
        text = writer.text(script.lines) if writer and script.lines else gist(script)
    return text, cut_chapters(record, script, own_titles, writer) if record.kept else []


def _own_titles(record: Record) -> list[tuple[Span, str]]:
    """The cut's titles that the user wrote, each with the span of the source that it covers."""
    made = set(record.derived.titles if record.derived else ())
    clips = (record.derived and record.derived.clips) or record.clips
    if not clips:
        return []
    chapters = sorted(record.cut_chapters, key=lambda chapter: chapter.start_s)
    edges_s = on_source([*(chapter.start_s for chapter in chapters), math.inf], clips)
    return [
        ((edges_s[index], edges_s[index + 1]), chapter.title)
        for index, chapter in enumerate(chapters)
        if _digest(chapter.title) not in made and chapter.title.strip()
    ]


def _scenes_digest(record: Record) -> str:
    scenes = [(*s.span, s.selected, s.caption, s.speech) for s in record.kept or record.scenes]
    return _digest(json.dumps([scenes, [chapter.start_s for chapter in record.chapters]]))


def _digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:10]
