"""A trained model on the disk: one safetensors file that describes itself."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gatcaru.config import Config, differences
from gatcaru.config.features import FeatureConfig
from gatcaru.errors import GatcaruError
from gatcaru.tensorfile import TensorFile, prefixed

FORMAT = 1
FILE_NAME = "model.safetensors"
SHIPPED = Path(__file__).with_name("weights")


@dataclass(frozen=True)
class Checkpoint:
    """Everything needed to score and describe with a model, without importing torch."""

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
        """Read a run's folder or file; None or `default` is the shipped checkpoint."""
        path = SHIPPED if run is None or run == "default" else Path(run)
        path = path if path.is_file() else path / FILE_NAME
        if not path.is_file():
            raise GatcaruError(f"{run}: holds no checkpoint. Name a folder that `train` wrote.")
        file = _file(path)
        with file.checked():
            header = file.header()["model"]
            header["config"] = Config.model_validate(header["config"])
            header["features"] = header["features"] and FeatureConfig(**header["features"])
            return cls(**header, weights=file.read("weights/"))

    def check_fits(
        self, where: object, features: FeatureConfig | None, shapes: dict[str, list[int]]
    ) -> None:
        """Refuse streams that were made otherwise than those it was trained on."""
        remedy = "Prepare the store with the model's settings, or use another model."
        if self.features and features and self.features != features:
            changed = differences(self.features, features)
            raise GatcaruError(f"{where}: the model's features have {changed}. {remedy}")
        for name, shape in self.shapes.items():
            if shapes.get(name, shape if name == "sound" else None) != shape:
                raise GatcaruError(
                    f"{where}: the model needs a stream {name!r} of shape {shape}, "
                    f"and there are {shapes}. {remedy}"
                )


def _file(path: Path) -> TensorFile:
    return TensorFile(path, "Copy it again, or train again.", FORMAT)
