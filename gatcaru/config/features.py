"""Settings of feature extraction."""

from typing import Annotated, Literal

from pydantic import (
    Field,
)

from gatcaru.config.section import Section

Precision = Literal["auto", "fp32", "half", "int8"]

SENTENCE_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class FeatureConfig(Section):
    """How a video becomes streams. A store and a checkpoint both record this."""

    step_s: Annotated[float, Field(ge=0.04, le=60)] = 2.0
    """Seconds between steps."""
    backbone: str = "timm/vgg16.tv_in1k"
    """A timm or transformers image model, or `pixels` to train VGGreNet on the frames."""
    size: Annotated[int, Field(ge=16, le=1024)] = 128
    """Frames are squashed to a square with this side."""
    grid: Annotated[int, Field(ge=1, le=64)] = 8
    """A backbone's maps are pooled to at most this side."""
    sound: Literal["maps", "logmel", "none"] = "maps"
    """The shipped sound trunk's maps, log-mel patches to train VGGreNet on, or no sound."""
