"""The result for one video, which is also the content of `summary.json`."""

import json
from itertools import pairwise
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

from gatcaru.errors import GatcaruError, check_format
from gatcaru.files import read_text
from gatcaru.times import Cue, Span, joined

FORMAT = 1


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, validate_assignment=True)


class Video(_Part):
    """The source. `losses` has a sentence for each part of it that could not be used."""

    path: str
    duration_s: PositiveFloat
    audio_track: PositiveInt | None = None
    fingerprint: str | None = None
    losses: list[str] = []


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

    def playlist(self) -> list[tuple[Scene, Span]]:
        """What plays, and when: the kept scenes on the cut's clock, or all on the source's."""
        if not self.kept:
            return [(scene, scene.span) for scene in self.scenes]
        played, now_s = [], 0.0
        for scene in self.kept:
            played.append((scene, (now_s, now_s := round(now_s + scene.end_s - scene.start_s, 3))))
        return played

    def cues(self) -> list[Cue]:
        """Each playing scene's caption, with its speech in quotes on a second line."""
        cues = []
        for scene, span in self.playlist():
            lines = [scene.caption, scene.speech and f"“{scene.speech}”"]
            if text := "\n".join(" ".join(line.split()) for line in lines if line and line.strip()):
                cues.append(Cue(*span, text))
        return cues

    def chapters(self) -> list[Cue]:
        """A title for each playing scene."""
        return [
            Cue(*span, " ".join((scene.caption or scene.speech or f"Scene {number}").split())[:100])
            for number, (scene, span) in enumerate(self.playlist(), 1)
        ]

    def to_json(self) -> str:
        """The text of `summary.json`."""
        text = json.dumps(self.model_dump(), indent=1, ensure_ascii=False) + "\n"
        return text.encode(errors="backslashreplace").decode()  # A name that is not Unicode.

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a `summary.json`, which a user may have edited."""
        try:
            values = json.loads(read_text(Path(path)))
            check_format(Path(path), values["format"], FORMAT)
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            key = " ".join(
                str(part + 1 if isinstance(part, int) else part) for part in fault["loc"]
            )
            raise GatcaruError(f"{path}: {key}{key and ': '}{fault['msg']}. Correct it.") from None
        except json.JSONDecodeError as error:
            raise GatcaruError(
                f"{path}, line {error.lineno}: {error.msg}. Mend the JSON."
            ) from None
        except (KeyError, TypeError):
            raise GatcaruError(f"{path}: is not a summary. Name a summary.json.") from None
