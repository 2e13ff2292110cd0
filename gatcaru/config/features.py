"""Settings of feature extraction."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from gatcaru.config.section import Section

Precision = Literal["auto", "fp32", "half", "int8"]

VGG16 = "timm/vgg16.tv_in1k"
SENTENCE_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class FeatureConfig(Section):
    """The settings of how a video becomes streams. Stores and checkpoints record them."""

    step_s: Annotated[float, Field(ge=0.04, le=60)] = 2.0
    """Seconds between steps."""
    backbone: str = VGG16
    """A timm or transformers image model, or `pixels` to train VGGreNet on the frames."""
    size: Annotated[int, Field(ge=16, le=1024)] = 128
    """Frames are squashed to a square with this side."""
    grid: Annotated[int, Field(ge=1, le=64)] = 8
    """A backbone's maps are pooled to at most this side."""
    siglip: bool = False
    """Run SigLIP 2 beside the backbone, and compare each step with the video's title."""
    phrases: tuple[str, ...] = ()
    """Texts that SigLIP 2 compares each step with, such as `a title card`."""
    sound: Literal["maps", "logmel", "none"] = "maps"
    """The shipped sound trunk's maps, log-mel patches to train VGGreNet on, or no sound."""
    loudness: bool = False
    """Add a stream of each step's level and onset strength."""
    speech: str = SENTENCE_ENCODER
    """The sentence encoder that embeds what is said, or `none` to transcribe nothing."""
    revisions: tuple[tuple[str, str], ...] | None = None
    """Pairs of a pretrained model's name and commit. `prepare` fills them in for a new store."""

    @model_validator(mode="after")
    def _phrases_need_siglip(self) -> Self:
        if self.phrases and not self.siglip:
            raise ValueError("features.phrases needs features.siglip=true")
        return self

    @classmethod
    def stored(cls, values: Mapping[str, Any]) -> Self:
        """Read a file's settings. Files of format 1 have no speech and name no revisions."""
        return cls.model_validate({"speech": "none", "revisions": (), **values})

    def revision(self, model: str) -> str | None:
        """The recorded commit of a pretrained model, if there is one."""
        return dict(self.revisions or ()).get(model)

    def including(self, other: Self) -> Self:
        """These settings, with the optional streams that only `other` has switched on.

        Streams of two settings can be used together if each, including the other, is the same.
        """
        revisions = dict(other.revisions or ()) | dict(self.revisions or ())
        added = {
            "siglip": self.siglip or other.siglip,
            "phrases": self.phrases or other.phrases,
            "loudness": self.loudness or other.loudness,
            "speech": other.speech if self.speech == "none" else self.speech,
            "revisions": tuple(sorted(revisions.items())),
        }
        return self.model_copy(update=added)
