"""The result for one video, which is also the content of `summary.json`."""

import json
import re
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from gatcaru.errors import GatcaruError, check_format, explain
from gatcaru.files import read_text
from gatcaru.times import Cue, Span, group_cues, joined, split_span, spread_words

FORMAT = 2

_FLAT_LIST = re.compile(r"\[\n +[\d-].*\n(?: +[\d\"-].*\n)* +\]")


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, validate_assignment=True)


class Video(_Part):
    """A source video, or the folder of several that were combined."""

    path: str
    duration_s: PositiveFloat
    audio_track: PositiveInt | None = None
    """The sound track that the user chose, counted from 1."""
    mixed_track: PositiveInt | None = None
    """A second track, which holds the speech and is mixed into the cut."""
    fingerprint: str | None = None
    losses: list[str] = []
    """Decode warnings: a sentence for each part of the file that could not be used."""


class Chapter(_Part):
    """A titled part of a video, which lasts until the next one starts."""

    start_s: NonNegativeFloat
    title: str


class Derived(_Part):
    """How the text and the cut's chapters were made, so that they can follow an edit."""

    scenes: str
    """A digest of the scenes that they were made from."""
    text: str
    """A digest of the text as it was made. Any other text is the user's own, and stays."""
    titles: list[str] = []
    """A digest of each cut chapter's title as it was made. Any other title is the user's own."""
    clips: list[tuple[float, float]] = []
    """The cut that `cut_chapters` are timed for."""
    captions: str = ""
    """Short digests of the captions as they were made. Any other caption is an edit."""
    writer: str | None = None
    """The language model that wrote them, if one did."""


class Models(_Part):
    """The models that made a summary, so that a scene that is kept later gets the same ones."""

    model: str | None = None
    captioner: str | None = None
    speech: bool = True
    language: str | None = None
    speech_model: str | None = None
    title: str | None = None


class Scene(_Part):
    """A stretch of the source, on the source's clock."""

    start_s: NonNegativeFloat
    end_s: PositiveFloat
    score: float
    selected: bool = False
    caption: str | None = None
    speech: str | None = None
    still_s: NonNegativeFloat | None = None
    """When the frame that stands for it is shown."""
    heat: Annotated[str, Field(pattern=r"^[0-9]+( [0-9]+)*$")] | None = None
    """SAM's weights over that frame: rows of digits, from 0 for the least to 9 for the most."""
    match: str | None = None
    """What matched the query here, if the scene is one of its hits."""

    @property
    def span(self) -> Span:
        return self.start_s, self.end_s


class Scores(_Part):
    """Each step's importance, from 0 to 1 within the video."""

    step_s: PositiveFloat
    values: list[float]


class Record(_Part):
    """A summary's content. Scenes tile the video. If none is selected, there is no cut."""

    format: int = FORMAT
    video: Video
    text: str
    notices: list[str] = []
    """What was asked for and could not be done, such as a query that nothing matched."""
    complete: bool = True
    """False if a model could not be downloaded, so that words are missing."""
    scenes: Annotated[list[Scene], Field(min_length=1)]
    scores: Scores
    sources: list[Video] = []
    """The videos that were combined. They lie end to end on the summary's clock."""
    chapters: list[Chapter] = []
    """The whole video's chapters, on the source's clock."""
    cut_chapters: list[Chapter] = []
    """The cut's chapters, on the cut's clock, titled from the kept scenes alone."""
    words: list[tuple[NonNegativeFloat, NonNegativeFloat, str]] = []
    """The start, end and text of every spoken word, in order. A word keeps its leading space."""
    language: str | None = None
    """The language that is spoken."""
    derived: Derived | None = None
    models: Models = Models()

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        edges_s = [
            *(time_s for scene in self.scenes for time_s in scene.span),
            self.video.duration_s,
        ]
        for index, (earlier_s, later_s) in enumerate(pairwise(edges_s)):
            if later_s < earlier_s or (later_s == earlier_s and index % 2 == 0):
                raise ValueError(
                    f"scene {index // 2 + 1} must end after it starts, before the next"
                )
        return self

    @property
    def kept(self) -> list[Scene]:
        """The selected scenes."""
        return [scene for scene in self.scenes if scene.selected]

    @property
    def clips(self) -> list[Span]:
        """The stretches of the source that make up the cut."""
        return joined(scene.span for scene in self.kept)

    @property
    def videos(self) -> list[Video]:
        """The source files, in order: one, unless several were combined."""
        return self.sources or [self.video]

    @property
    def video_edges_s(self) -> list[float]:
        """When each source file starts on the summary's clock, and lastly when the last ends."""
        return list(accumulate((video.duration_s for video in self.videos), initial=0.0))

    def pieces(self, span: Span) -> list[tuple[int, Span]]:
        """Where a span lies in the source files: indexes of `videos`, and spans on their clocks."""
        return split_span(span, [video.duration_s for video in self.videos])

    def words_by_scene(self) -> list[list[Cue]]:
        """Each scene's timed words. Where its `speech` was edited, the edit is spread over it."""
        groups = group_cues([Cue(*word) for word in self.words], [s.start_s for s in self.scenes])
        for index, (scene, group) in enumerate(zip(self.scenes, groups, strict=True)):
            if "".join(word.text for word in group).split() != (scene.speech or "").split():
                span = (group[0].start_s, group[-1].end_s) if group else scene.span
                groups[index] = spread_words(Cue(*span, scene.speech or ""))
        return groups

    def playlist(self) -> list[tuple[Scene, Span]]:
        """What plays, and when: the kept scenes on the cut's clock, or all on the source's."""
        if not self.kept:
            return [(scene, scene.span) for scene in self.scenes]
        played, now_s = [], 0.0
        for scene in self.kept:
            played.append((scene, (now_s, now_s := round(now_s + scene.end_s - scene.start_s, 3))))
        return played

    def to_json(self) -> str:
        """The text of `summary.json`."""
        text = json.dumps(self.model_dump(), indent=1, ensure_ascii=False) + "\n"
        # A line for each word, and one for all the scores. No string holds a raw line break.
        text = _FLAT_LIST.sub(lambda found: re.sub(r"\n *", " ", found[0]), text)
        return text.encode(errors="backslashreplace").decode()  # A name that is not Unicode.

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a `summary.json`, which a user may have edited."""
        try:
            values = json.loads(read_text(Path(path)))
            check_format(Path(path), values["format"], FORMAT)
            return cls.model_validate(values | {"format": FORMAT})  # Format 2 only added keys.
        except ValidationError as error:
            raise GatcaruError(f"{path}: {explain(error, ' ')} Correct it.") from None
        except json.JSONDecodeError as error:
            raise GatcaruError(
                f"{path}, line {error.lineno}: {error.msg}. Mend the JSON."
            ) from None
        except KeyError, TypeError:
            raise GatcaruError(f"{path}: is not a summary. Name a summary.json.") from None
