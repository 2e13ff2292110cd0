"""A pretrained captioner that loads when it first has a scene to describe."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

from gatcaru.captions.captioner import Captioner, Stills
from gatcaru.captions.table import CaptionerChoice
from gatcaru.errors import GatcaruError


class PretrainedCaptioner:
    """A chosen captioner on a device. It loads once, and its answers are checked."""

    def __init__(self, choice: CaptionerChoice, device: str) -> None:
        if choice.load is None:
            raise GatcaruError(
                f"{choice.name} is not a pretrained captioner. Use vlm, a model's name or a URL."
            )
        self.name, self._load, self._device = choice.name, choice.load, device

    @cached_property
    def _loaded(self) -> Captioner:
        return self._load(self._device)

    def describe(self, scenes: Iterable[Stills], count: int) -> Iterator[str]:
        """One line of text for each of the `count` scenes."""
        if not count:
            return
        captions = self._loaded.describe(scenes)
        end = object()
        for done, caption in enumerate(chain(captions, [end])):
            if caption is end and done == count:
                return
            if done == count or not isinstance(caption, str) or isinstance(captions, str):
                raise GatcaruError(
                    f"The captioner {self.name} did not give one string for each of {count} "
                    "scenes. Correct its describe method."
                )
            yield " ".join(caption.split())
