"""The requests with which the editor reads and changes a result."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from threading import Lock
from typing import Annotated, Any, Literal

from flask import Blueprint, request
from pydantic import Field

from gatcaru.errors import GatcaruError
from gatcaru.export import check_formats
from gatcaru.files import writing
from gatcaru.progress import Progress
from gatcaru.selection import Length
from gatcaru.web import actions, views
from gatcaru.web.draft import Draft
from gatcaru.web.edits import Edit, Line, Message
from gatcaru.web.labels import MARK_NAME, Mark, review_state
from gatcaru.web.library import Library
from gatcaru.web.models import ModelPool
from gatcaru.web.result import Result
from gatcaru.web.tasks import Kind, Task

Json = dict[str, Any]


class Change(Message):
    """A request that holds only if its page has seen the draft's latest revision."""

    revision: str


class EditRequest(Change):
    """An edit. With `merge` it continues the last one, as typing does."""

    edit: Edit
    merge: bool = False


class ReviewedRequest(Change):
    """Marks the video as reviewed, or takes the mark away."""

    reviewed: bool


class ResolveRequest(Change):
    """Says whether the draft or the changed `summary.json` is to count."""

    keep: Literal["mine", "file"]


class SaveRequest(Change):
    """What to write besides the usual files, and the cut's greatest height."""

    export: tuple[str, ...] = ()
    resolution: Annotated[int, Field(ge=16, le=4320)] = 1080


class ChooseRequest(Change):
    """A length and a query, as `summarize` takes them. Either may be empty."""

    length: Line = ""
    query: Line = ""


class SearchRequest(Message):
    """What to look for in the picture and the speech."""

    text: Line


def edit_routes(library: Library, pool: ModelPool) -> Blueprint:
    """The routes, which lie below `/videos/<id>`."""
    routes, starting = Blueprint("edits", __name__), Lock()
    tasks: dict[str, dict[Kind, Task]] = defaultdict(dict)  # Each video's latest of each kind.

    def is_running(id: str, *kinds: Kind) -> bool:
        return any(task.running for kind in kinds if (task := tasks[id].get(kind)))

    def start(id: str, kind: Kind, work: Callable[[Progress], object]) -> Json:
        with starting:
            if kind == "search" and is_running(id, kind):
                tasks[id][kind].cancelled = True
            if kind in ("save", "choose"):
                check_idle(id)
            tasks[id][kind] = task = Task(kind, work)
        return task.status()

    def check_idle(id: str) -> None:
        if is_running(id, "save", "choose"):
            raise GatcaruError("This video is being saved or chosen again. Wait for that to end.")

    def change(id: str, revision: str, make: Callable[[Draft], tuple[Draft, bool]]) -> Json:
        """Store what `make` makes of the draft. It also says whether the user made it by hand."""
        result = library.result(id)
        check_idle(id)
        with result.locked(revision) as before:
            draft, by_hand = make(before)
            was_reviewed = review_state(before.record, result.folder) == "yes"
            result.store(draft)
            answer = views.draft_view(result)
            if follows := was_reviewed and by_hand and answer["reviewed"] == "outdated":
                Mark.of(draft.record, result.folder).write(result.folder)
                answer = views.draft_view(result)
        if follows:
            library.write_labels()
        needs_words = draft.unsaved and actions.uncaptioned(draft.record, pool)
        if needs_words and not is_running(id, "caption"):
            start(id, "caption", partial(actions.caption, result, pool))
        return answer

    @routes.get("/video")
    def video(id: str) -> Json:
        result = library.result(id)
        note = pool.caption_note(result.draft().record)
        return views.video_view(library, result) | {"caption_note": note}

    @routes.get("/draft")
    def draft(id: str) -> Json:
        return views.draft_view(library.result(id))

    @routes.get("/text")
    def text(id: str) -> Json:
        return views.text_view(library.result(id))

    @routes.get("/status")
    def status(id: str) -> Json:
        result = library.result(id)
        states = [task.status() for task in list(tasks[id].values())]
        return {"tasks": states, "version": views.version_of(result)}

    @routes.post("/edit")
    def edit(id: str) -> Json:
        asked = EditRequest.model_validate(request.get_json())

        def make(draft: Draft) -> tuple[Draft, bool]:
            asked.edit.apply(record := draft.editable())
            return draft.changed(record, merge=asked.merge), True

        return change(id, asked.revision, make)

    @routes.post("/<any(undo, redo):direction>")
    def step(id: str, direction: str) -> Json:
        def make(draft: Draft) -> tuple[Draft, bool]:
            draft, taken = draft.stepped(forward=direction == "redo")
            return draft, taken.by_hand

        return change(id, Change.model_validate(request.get_json()).revision, make)

    @routes.post("/resolve")
    def resolve(id: str) -> Json:
        asked, result = ResolveRequest.model_validate(request.get_json()), library.result(id)
        settle = partial(result.resolve, keep_mine=asked.keep == "mine")
        return change(id, asked.revision, lambda draft: (settle(draft), False))

    @routes.post("/reviewed")
    def reviewed(id: str) -> Json:
        asked, result = ReviewedRequest.model_validate(request.get_json()), library.result(id)
        with result.locked(asked.revision) as draft:
            _set_mark(result, draft if asked.reviewed else None)
            answer = views.draft_view(result)
        library.write_labels()
        return answer

    @routes.post("/save")
    def save(id: str) -> Json:
        asked, result = SaveRequest.model_validate(request.get_json()), library.result(id)
        outputs = check_formats(asked.export), asked.resolution
        return start(id, "save", partial(actions.save, result, pool, asked.revision, *outputs))

    @routes.post("/choose")
    def choose(id: str) -> Json:
        asked, result = ChooseRequest.model_validate(request.get_json()), library.result(id)
        Length.parse(length := asked.length.strip() or None)
        wanted = asked.revision, length, asked.query
        return start(id, "choose", partial(actions.choose, result, pool, *wanted))

    @routes.post("/search")
    def search(id: str) -> Json:
        asked, result = SearchRequest.model_validate(request.get_json()), library.result(id)
        return start(id, "search", partial(actions.search, result, pool, asked.text))

    @routes.post("/cancel/<task_id>")
    def cancel(id: str, task_id: str) -> Json:
        for task in list(tasks[id].values()):
            task.cancelled |= task.id == task_id
        return {}

    return routes


def _set_mark(result: Result, draft: Draft | None) -> None:
    if draft:
        Mark.of(draft.record, result.folder).write(result.folder)
    else:
        with writing(result.folder):
            (result.folder / MARK_NAME).unlink(missing_ok=True)
