"""What a store records of each video in its file's header."""

import json
from dataclasses import dataclass, field
from functools import cache

from gatcaru.config.features import FeatureConfig
from gatcaru.data.items import Split
from gatcaru.tensorfile import TensorFile


@dataclass(frozen=True, slots=True)
class Entry:
    """What a store knows of a video without reading its arrays."""

    id: str
    aliases: list[str]
    identities: list[str]
    """Marks by which the same video is known in any store: its files' and its public names."""
    source: str
    """Changes when the video or its precomputed features do."""
    labels_key: str
    """Changes when the labels do."""
    features: FeatureConfig | None
    """How its streams were extracted; None if they were all imported."""
    shapes: dict[str, list[int]]
    """Each stream's shape at one step."""
    steps: int
    duration_s: float
    split: Split | None
    has_scores: bool
    has_captions: bool
    video: str | None = None
    """Where its source was, for the captioners that look at frames."""
    losses: list[str] = field(default_factory=list)
    """Its decode warnings, under the key that format 1 gave them."""
    from_sheet: list[str] | None = field(default=None, compare=False)
    """Which of `highlights` and `captions` came from a spreadsheet. Format 1 does not say."""

    @property
    def is_labelled(self) -> bool:
        """Whether the video has ratings, highlights or captions."""
        return self.has_scores or self.has_captions


def entry_of(file: TensorFile) -> Entry:
    """The entry in a video's file."""
    with file.checked():
        values = file.header()["entry"]
        return Entry(
            **values
            | {"features": values["features"] and _features(json.dumps(values["features"]))}
        )


@cache  # Thousands of entries then share one object.
def _features(stored: str) -> FeatureConfig:
    return FeatureConfig.stored(json.loads(stored))
