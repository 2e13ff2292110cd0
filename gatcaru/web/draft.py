"""A summary that is being edited, with its history for undo and redo."""

from typing import Any, Self
from uuid import uuid4

from pydantic import BaseModel, Field

from gatcaru.errors import GatcaruError
from gatcaru.summary import Record, Scene
from gatcaru.text.derive import refresh

_MOST_STEPS = 200
_MOST_STORED_SCENES = 5000  # A new length replaces every scene, and each edit writes the history.
_FIELDS = frozenset(Record.model_fields) - {"scenes"}


def _new_name() -> str:
    return uuid4().hex[:12]


class Step(BaseModel):
    """How to get from one state of a summary to its neighbour in the history."""

    state: str
    """The name of the state that it leads to."""
    by_hand: bool
    """False if it exchanges the cut for one that the user did not make here."""
    remove: list[float]
    """The starts of the scenes that go."""
    add: list[Scene]
    values: dict[str, Any]
    """The other fields that differ, as in `summary.json`."""

    @classmethod
    def between(cls, now: Record, then: Record, state: str, by_hand: bool) -> Self:
        """The step from `now` to `then`."""
        here, there = ({scene.start_s: scene for scene in r.scenes} for r in (now, then))
        differ = {name for name in _FIELDS if getattr(now, name) != getattr(then, name)}
        return cls(
            state=state,
            by_hand=by_hand,
            remove=[start_s for start_s in here if start_s not in there],
            add=[s for s in then.scenes if (old := here.get(s.start_s)) is not s and old != s],
            values=then.model_dump(include=differ),
        )

    def take(self, record: Record) -> Record:
        """The record that the step leads to."""
        scenes = {scene.start_s: scene for scene in [*record.scenes, *self.add]}
        ordered = [scenes[start_s] for start_s in sorted(scenes.keys() - set(self.remove))]
        return Record.model_validate(dict(record) | self.values | {"scenes": ordered})


class Draft(BaseModel):
    """The edited summary of one video, as the server keeps it on the disk."""

    format: int = 1
    record: Record
    """Its text and its cut's chapters are brought up to date only when they are needed."""
    base: str
    """The checksum of the `summary.json` that the edits began from."""
    revision: str = Field(default_factory=_new_name)
    """New after every change by a user. A page must name it, to show that it has seen them all."""
    state: str = ""
    """Names this place in the history."""
    saved_state: str | None = ""
    undo: list[Step] = []
    redo: list[Step] = []

    @classmethod
    def of(cls, record: Record, base: str) -> Self:
        """A draft without edits."""
        if record.derived is None:  # Format 1 does not record which words a model wrote.
            refresh(record)
        return cls(record=record, base=base)

    @property
    def unsaved(self) -> bool:
        """Whether it has edits that are not in `summary.json`."""
        return self.state != self.saved_state

    def editable(self) -> Record:
        """A cheap copy of the record. Its scenes are shared, so replace them, never change them."""
        derived = self.record.derived and self.record.derived.model_copy()
        return self.record.model_copy(update={"scenes": [*self.record.scenes], "derived": derived})

    def changed(self, record: Record, *, by_hand: bool = True, merge: bool = False) -> Self:
        """The draft after an edit. With `merge`, one undo takes back the last edit too."""
        earlier, state, undo = self.record, self.state, self.undo
        if merge and undo and self.unsaved and not self.redo:
            earlier, state, undo = undo[-1].take(earlier), undo[-1].state, undo[:-1]
        if record == self.record:
            return self
        undo = [*undo, Step.between(record, earlier, state, by_hand)][-_MOST_STEPS:]
        while len(undo) > 1 and sum(len(step.add) for step in undo) > _MOST_STORED_SCENES:
            undo = undo[1:]
        return self._at(record, _new_name(), undo=undo, redo=[])

    def stepped(self, *, forward: bool) -> tuple[Self, Step]:
        """The draft after an undo or, with `forward`, a redo; and the step that was taken."""
        used, other = ("redo", "undo") if forward else ("undo", "redo")
        if not getattr(self, used):
            raise GatcaruError(f"There is nothing to {used}.")
        *rest, step = getattr(self, used)
        record = step.take(self.record)
        back = Step.between(record, self.record, self.state, step.by_hand)
        history = {used: rest, other: [*getattr(self, other), back]}
        return self._at(record, step.state, **history), step

    def _at(self, record: Record, state: str, **history: list[Step]) -> Self:
        if record.derived and self.record.derived:  # A model's caption never becomes the user's.
            made = {*record.derived.captions.split(), *self.record.derived.captions.split()}
            record.derived = record.derived.model_copy(update={"captions": " ".join(sorted(made))})
        values = {"record": record, "state": state, "revision": _new_name(), **history}
        return self.model_copy(update=values)
