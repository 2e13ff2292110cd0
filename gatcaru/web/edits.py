"""The edits that the page can ask for. A scene is named by a time within it."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat

from gatcaru.errors import GatcaruError
from gatcaru.summary import Chapter, Record
from gatcaru.text.derive import refresh
from gatcaru.web import scenes

Line = Annotated[str, Field(max_length=2000)]


class Message(BaseModel):
    """The base of what the page sends as JSON."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Keep(Message):
    """Keep or drop a scene."""

    kind: Literal["keep"]
    at_s: NonNegativeFloat
    selected: bool

    def apply(self, record: Record) -> None:
        scenes.update(record, scenes.index_at(record, self.at_s), selected=self.selected)


class KeepSpan(Message):
    """Keep a stretch of the source, such as a search's hit."""

    kind: Literal["keep_span"]
    start_s: NonNegativeFloat
    end_s: NonNegativeFloat

    def apply(self, record: Record) -> None:
        scenes.keep_span(record, (self.start_s, self.end_s))


class DropAll(Message):
    """Drop every scene, to start the cut from nothing."""

    kind: Literal["drop_all"]

    def apply(self, record: Record) -> None:
        for index, scene in enumerate(record.scenes):
            if scene.selected:
                scenes.update(record, index, selected=False)


class Move(Message):
    """Move a scene's start or end and, with `keep`, keep the scene too."""

    kind: Literal["move"]
    at_s: NonNegativeFloat
    start_s: float | None = None
    end_s: float | None = None
    keep: bool = False

    def apply(self, record: Record) -> None:
        scene = record.scenes[index := scenes.index_at(record, self.at_s)]
        if self.keep:
            scenes.update(record, index, selected=True)
        start_s = scene.start_s if self.start_s is None else self.start_s
        scenes.move_ends(
            record, index, (start_s, scene.end_s if self.end_s is None else self.end_s)
        )


class Split(Message):
    """Split a scene in two."""

    kind: Literal["split"]
    at_s: NonNegativeFloat

    def apply(self, record: Record) -> None:
        scenes.split(record, self.at_s)


class SetCaption(Message):
    """Write a scene's caption. An empty one is not filled in again."""

    kind: Literal["caption"]
    at_s: NonNegativeFloat
    text: Line

    def apply(self, record: Record) -> None:
        scenes.update(record, scenes.index_at(record, self.at_s), caption=self.text.strip())


class SetText(Message):
    """Write the summary's text. An empty one is made from the scenes again."""

    kind: Literal["text"]
    text: Annotated[str, Field(max_length=100_000)]

    def apply(self, record: Record) -> None:
        refresh(record)
        record.text = self.text.strip()


class SetTitle(Message):
    """Write the title of a chapter of the cut, or of the whole video."""

    kind: Literal["title"]
    of: Literal["chapters", "cut_chapters"]
    start_s: NonNegativeFloat
    text: Line

    def apply(self, record: Record) -> None:
        refresh(record)
        if not (title := " ".join(self.text.split())):
            raise GatcaruError("A chapter needs a title. Type one.")
        chapters = getattr(record, self.of)
        if self.start_s not in [chapter.start_s for chapter in chapters]:
            raise GatcaruError("That chapter is no longer in the cut. Choose another.")
        new = Chapter(start_s=self.start_s, title=title)
        setattr(record, self.of, [new if old.start_s == new.start_s else old for old in chapters])


Edit = Annotated[
    Keep | KeepSpan | DropAll | Move | Split | SetCaption | SetText | SetTitle,
    Field(discriminator="kind"),
]
