"""A trained model on the disk: one safetensors file that describes itself."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gatcaru.config import Config, differences
from gatcaru.config.features import FeatureConfig
from gatcaru.errors import GatcaruError
from gatcaru.streams import OPTIONAL_STREAMS, SPEECH_STREAMS
from gatcaru.tensorfile import TensorFile, prefixed

FORMAT = 2
FILE_NAME = "model.safetensors"
SHIPPED = Path(__file__).with_name("weights")
SHIPPED_MODELS = {"default": SHIPPED / FILE_NAME, "accurate": SHIPPED / "accurate.safetensors"}


@dataclass(frozen=True)
class Checkpoint:
    """A trained model's settings and weights, which can be read without importing torch."""

    config: Config
    head: str
    """A name that `head=` takes, or that of the user's own class."""
    features: FeatureConfig | None
    """How to extract its streams from a video; None if it was trained on imported ones alone."""
    shapes: dict[str, list[int]]
    trained_on: list[str]
    """Identities of all the videos that trained or validated it."""
    scores: bool
    """Whether it has learned scores, and not only captions."""
    vocabulary: list[str]
    history: dict[str, Any]
    key: str
    """Names the settings and data that made it."""
    weights: dict[str, np.ndarray] = field(repr=False)

    def save(self, run: Path) -> None:
        """Write `model.safetensors` into a run's folder."""
        header = {name: value for name, value in vars(self).items() if name != "weights"}
        header["config"] = self.config.model_dump()
        header["features"] = self.features and self.features.model_dump()
        _file(run / FILE_NAME).write({"model": header}, prefixed("weights/", self.weights))

    @classmethod
    def load(cls, run: str | Path | None = None) -> "Checkpoint":
        """Read a checkpoint.

        Args:
            run: A run's folder or its file, or a shipped checkpoint: `default`, which None also
                means, or `accurate`. A run of your own in a folder named `accurate` comes first.

        Returns:
            The checkpoint, with its weights checked against their sums.

        Example:
            >>> Checkpoint.load("accurate").features.siglip
            True
        """
        path = Path(run or "default")
        path = path if path.is_file() else path / FILE_NAME
        if run in (None, "default") or (run == "accurate" and not path.is_file()):
            path = SHIPPED_MODELS[str(run or "default")]
        if not path.is_file():
            raise GatcaruError(
                f"{run}: holds no checkpoint. Name a folder that `train` wrote, or one of "
                f"{', '.join(SHIPPED_MODELS)}."
            )
        file = _file(path)
        with file.checked():
            header = file.header()["model"]
            header["config"] = Config.stored(header["config"])
            header["features"] = header["features"] and FeatureConfig.stored(header["features"])
            return cls(**header, weights=file.read("weights/"))

    def check_fits(
        self, where: object, features: FeatureConfig | None, shapes: dict[str, list[int]]
    ) -> None:
        """Refuse streams that were extracted differently from those it was trained on."""
        remedy = "Prepare the store with the model's settings, or use another model."
        own = self.features
        if (
            own
            and features
            and (changed := differences(own.including(features), features.including(own)))
        ):
            raise GatcaruError(f"{where}: the model's features have {changed}. {remedy}")
        shared = self.shapes.keys() & shapes.keys()
        # A transcript can be scored without its picture.
        words_only = bool(shared) and shapes.keys() <= set(SPEECH_STREAMS)
        for name, shape in self.shapes.items():
            optional = words_only or (name in OPTIONAL_STREAMS and bool(shared))
            if shapes.get(name, shape if optional else None) != shape:
                raise GatcaruError(
                    f"{where}: the model needs a stream {name!r} of shape {shape}, "
                    f"and there are {shapes}. {remedy}"
                )


def _file(path: Path) -> TensorFile:
    return TensorFile(path, "Copy it again, or train again.", FORMAT)
