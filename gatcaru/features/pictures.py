"""Several image models on the same decoded frames."""

from collections.abc import Callable, Collection
from functools import cached_property

import numpy as np
from PIL import Image

from gatcaru.config.features import FeatureConfig, Precision
from gatcaru.features import siglip
from gatcaru.features.download import backbone_folder
from gatcaru.hub import fetch
from gatcaru.memory import collector_paused

Encode = Callable[[np.ndarray], dict[str, np.ndarray]]
"""A batch of frames or sounds to named arrays with a row for each."""

_SIGLIP_STREAMS = {"semantic", "patches", "phrases", "title"}
_REFERENCE = FeatureConfig()
"""Thresholds on the likeness of steps are set for the default backbone at the default size."""


class PictureEncoder:
    """The configured image models, which take frames of side `size` and load on first use."""

    def __init__(
        self,
        features: FeatureConfig,
        names: Collection[str] | None,
        device: str,
        precision: Precision,
    ) -> None:
        self._features, self._device, self._precision = features, device, precision
        self._siglip = features.siglip and (names is None or not _SIGLIP_STREAMS.isdisjoint(names))
        other = (features.backbone, features.size) != (_REFERENCE.backbone, _REFERENCE.size)
        self._reference = other and "likeness" in (names or ())
        self.size = max(features.size, siglip.SIZE) if features.siglip else features.size

    def download(self) -> None:
        """Fetch the models that are not on the disk yet."""
        if self._features.backbone != "pixels":
            backbone_folder(self._features)
        if self._reference:
            backbone_folder(_REFERENCE)
        if self._siglip:
            fetch(siglip.MODEL, self._features.revision(siglip.MODEL))

    def load(self) -> None:
        """Load the models now, so that the first batch does not wait."""
        _ = self._encoders

    def __call__(self, frames: np.ndarray) -> dict[str, np.ndarray]:
        """RGB frames (n, size, size, 3) to every stream of the picture."""
        streams: dict[str, np.ndarray] = {}
        for size, encode in self._encoders:
            streams |= encode(_resized(frames, size))
        return streams

    @cached_property
    def _encoders(self) -> list[tuple[int, Encode]]:
        with collector_paused():
            from gatcaru.features.backbones import load_backbone  # Imports torch.

        features = self._features
        encoders = [(features.size, load_backbone(features, self._device, self._precision))]
        if self._reference:
            reference = load_backbone(_REFERENCE, self._device, "auto")

            def likeness(frames: np.ndarray) -> dict[str, np.ndarray]:
                return {"likeness": reference(frames)["picture"].mean((2, 3), np.float32)}

            encoders.append((_REFERENCE.size, likeness))
        if self._siglip:
            encoders.append((siglip.SIZE, self._load_siglip()))
        return encoders

    def _load_siglip(self) -> Encode:
        revision, phrases = self._features.revision(siglip.MODEL), self._features.phrases
        images = siglip.SiglipImages(self._device, revision, exact=self._precision == "fp32")
        texts = siglip.embed_phrases(phrases, revision) if phrases else None

        def encode(frames: np.ndarray) -> dict[str, np.ndarray]:
            embeddings, patches = images.encode(frames)
            streams = {"semantic": embeddings.astype("f2"), "patches": patches.astype("f2")}
            return streams if texts is None else streams | {"phrases": embeddings @ texts.T}

        return encode


def _resized(frames: np.ndarray, size: int) -> np.ndarray:
    if frames.shape[1] == size:
        return frames
    method = Image.Resampling.BOX if size < frames.shape[1] else Image.Resampling.BICUBIC
    return np.array([Image.fromarray(frame).resize((size, size), method) for frame in frames])
