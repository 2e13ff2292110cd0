"""The slow things that can be asked of a result: save, choose again, search and caption."""

from collections.abc import Sequence
from pathlib import Path

from gatcaru.errors import ConflictError, GatcaruError
from gatcaru.export.results import Outputs
from gatcaru.jobs.render import render_summary
from gatcaru.jobs.save import Summary
from gatcaru.progress import Progress
from gatcaru.summary import Record, Scene
from gatcaru.text.derive import accept_captions, edited_captions
from gatcaru.web import scenes
from gatcaru.web.models import ModelPool
from gatcaru.web.playback import checked_sources
from gatcaru.web.result import Result

_MOST_HITS = 30


def save(
    result: Result,
    pool: ModelPool,
    revision: str,
    formats: Sequence[str],
    resolution: int,
    progress: Progress,
) -> list[str]:
    """Write the draft to `summary.json` and render it, as `render` does. Returns notices."""
    try:
        notices = caption(result, pool, progress)
    except GatcaruError as error:  # The cut is worth more than its new captions.
        notices = [f"{error} The new scenes have no captions."]
    with result.locked(revision) as draft:
        if result.has_conflict(draft):
            raise ConflictError(f"{result.path}: was changed elsewhere. Choose which to keep.")
    progress("Saving", 0, None)
    summary = Summary.model_construct(**dict(checked_sources(draft.editable(), result.folder)))
    outputs = Outputs(formats, resolution, progress)
    notices += render_summary(summary, result.path, outputs, draft.base)
    with result.locked() as now:
        if now.state == draft.state and not result.has_conflict(now):
            result.store(now.model_copy(update={"saved_state": now.state}))
    return notices


def caption(result: Result, pool: ModelPool, progress: Progress) -> list[str]:
    """Caption the draft's kept scenes that have no caption, also those kept meanwhile."""
    notices: list[str] = []
    tried: set[tuple[float, float]] = set()
    while {scene.span for scene in uncaptioned(result.draft().record, pool)} - tried:
        with pool.borrow(result.draft().record, progress) as summarizer:
            record = checked_sources(result.draft().record, result.folder)
            bare = [scene.model_copy() for scene in uncaptioned(record, pool)]
            part = Summary.model_construct(**dict(record)).model_copy(update={"scenes": bare})
            notices += summarizer.caption_kept(part)
            tried |= {scene.span for scene in bare}
            _add_captions(result, [scene for scene in bare if scene.caption])
    return notices


def uncaptioned(record: Record, pool: ModelPool) -> list[Scene]:
    """The kept scenes that a captioner has yet to describe."""
    if pool.captioner_for(record) == "none":
        return []
    return [scene for scene in record.kept if scene.caption is None]


def choose(
    result: Result,
    pool: ModelPool,
    revision: str,
    length: str | None,
    query: str,
    progress: Progress,
) -> list[str]:
    """Let the model choose the scenes again, as one step that can be undone. Returns notices."""
    old = checked_sources(result.draft().editable(), result.folder)
    with pool.borrow(old, progress) as summarizer:
        paths, title = [Path(video.path) for video in old.videos], old.models.title
        if old.sources:
            new = summarizer.combine(paths, length=length, query=query, title=title)
        else:
            new = summarizer.summarize(paths[0], length=length, query=query, title=title)
    if [video.path for video in new.videos] != [video.path for video in old.videos]:
        raise GatcaruError(f"{old.video.path}: its videos have changed. Summarise it again.")
    progress("Choosing", 1, 1)
    with result.locked(revision) as draft:
        result.store(draft.changed(_with_own_words(new, draft.editable()), by_hand=False))
    return new.notices


def search(result: Result, pool: ModelPool, text: str, progress: Progress) -> list[dict]:
    """The moments that match a text, best first, on the summary's clock."""
    record = checked_sources(result.draft().record, result.folder)
    paths = [Path(video.path) for video in record.videos]
    offsets_s = dict(zip(paths, record.video_edges_s, strict=False))
    with pool.borrow(record, progress) as summarizer:
        hits = summarizer.find(text, paths, top=_MOST_HITS)
    return [
        {
            "start_s": round(offsets_s[hit.video] + hit.start_s, 3),
            "end_s": round(offsets_s[hit.video] + hit.end_s, 3),
            "match": hit.match,
        }
        for hit in hits
    ]


def _add_captions(result: Result, described: Sequence[Scene]) -> None:
    """Fill in captions. That is no edit: it has no undo, and puts no tab out of date."""
    with result.locked() as draft:
        record = draft.editable()
        for scene in described:
            now = record.scenes[index := scenes.index_at(record, scene.start_s)]
            if now.span == scene.span and now.caption is None:
                scenes.update(record, index, caption=scene.caption)
        accept_captions(record, described)
        result.store(draft.model_copy(update={"record": record}))


def _with_own_words(new: Record, old: Record) -> Record:
    """The new scenes, with the captions, speech, text and titles that the user has written."""
    written = edited_captions(old)
    accept_captions(old, [scene for scene in new.scenes if scene.caption not in written])
    for scene in sorted(old.scenes, key=lambda scene: scene.end_s - scene.start_s):
        if scene.caption in written:
            time_s = sum(scene.span) / 2 if scene.still_s is None else scene.still_s
            new.scenes[scenes.index_at(new, time_s)].caption = scene.caption
    kept = {"text", "cut_chapters", "derived", "models", *(["chapters"] if old.chapters else [])}
    if old.words:
        scenes.share_speech([word for own in old.words_by_scene() for word in own], new.scenes)
        kept.add("words")
    video = old.video.model_copy(update={"duration_s": new.video.duration_s})
    return Record.model_validate(
        dict(new) | {name: getattr(old, name) for name in kept} | {"video": video}
    )
