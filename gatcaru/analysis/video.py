"""All that is known of a video, whatever the summary's length, and its place in the cache."""

import logging
from contextlib import suppress
from dataclasses import astuple, dataclass, field, fields
from pathlib import Path

import numpy as np

from gatcaru.errors import DamagedError, GatcaruError
from gatcaru.files import cache_folder, sweep
from gatcaru.scenes.statistics import FrameStatistics
from gatcaru.selection.footage import Footage
from gatcaru.speech.voice import STEP_S, Voice
from gatcaru.streams import Streams
from gatcaru.tensorfile import TensorFile, prefixed
from gatcaru.times import Cue

logger = logging.getLogger(__name__)

CACHE_BYTES = 2_000_000_000
"""Beyond this, the analyses that were written longest ago are dropped."""


@dataclass
class Analysis:
    """Captions and transcripts are filled in on demand, and remembered."""

    footage: Footage
    statistics: FrameStatistics
    voice: Voice
    seen: Streams
    """`heat` where the model has it, and the model's streams where its decoder is to write."""
    losses: list[str]
    captions: dict[str, str] = field(default_factory=dict)
    transcripts: dict[str, list[Cue]] = field(default_factory=dict)

    def save(self, key: str) -> None:
        """Remember it. The cache only saves time, so a failure to write it stops nothing."""
        header = {
            "losses": self.losses,
            "captions": self.captions,
            "transcripts": {k: list(map(astuple, words)) for k, words in self.transcripts.items()},
        }
        arrays = prefixed("seen/", self.seen.arrays)
        for name in ("footage", "statistics", "voice"):
            part = getattr(self, name)
            arrays |= prefixed(f"{name}/", {f.name: getattr(part, f.name) for f in fields(part)})
        try:
            _file(key).write(header, arrays)
            _trim(_file(key).path.parent)
        except GatcaruError as error:
            logger.warning("The analysis is not kept for a second run. %s", error)

    @classmethod
    def load(cls, key: str) -> "Analysis | None":
        """The remembered analysis, if there is a whole one."""
        file = _file(key)
        with suppress(DamagedError), file.checked():
            header = file.header()
            footage = Footage(**file.read("footage/") | {"speech_step_s": STEP_S})  # type: ignore[arg-type]
            return cls(
                footage,
                FrameStatistics(**file.read("statistics/")),
                Voice(**file.read("voice/")),
                Streams(footage.edges_s, file.read("seen/")),
                header["losses"],
                header["captions"],
                {k: [Cue(*word) for word in words] for k, words in header["transcripts"].items()},
            )
        return None

    def heat_digits(self, time_s: float) -> str | None:
        """SAM's weights at a time, as `Scene.heat` holds them."""
        if "heat" not in self.seen.arrays:
            return None
        heat = self.seen.arrays["heat"][np.searchsorted(self.seen.edges_s[1:-1], time_s), 0]
        digits = np.round(9 * (heat - heat.min()) / (np.ptp(heat) or 1)).astype(int)
        return " ".join("".join(map(str, row)) for row in digits)


def _file(key: str) -> TensorFile:
    return TensorFile(cache_folder() / "analyses" / f"{key}.safetensors", "")


def _trim(folder: Path) -> None:
    sweep(folder)
    with suppress(OSError):  # Another run may be trimming too.
        files = sorted(
            (p.stat().st_mtime, p.stat().st_size, p) for p in folder.glob("*.safetensors")
        )
        total = sum(size for _, size, _ in files)
        for _, size, path in files[:-1]:
            if total > CACHE_BYTES:
                path.unlink()
                total -= size
