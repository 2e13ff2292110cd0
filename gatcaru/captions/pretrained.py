"""A pretrained captioner that loads when it first has a scene to describe."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from gatcaru.captions.captioner import Captioner, Stills
from gatcaru.captions.table import CaptionerChoice
from gatcaru.errors import GatcaruError
from gatcaru.scenes.stills import identical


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
        """One line of text for each of the `count` scenes.

        A picture that stands through several scenes, such as a slide, is described only once.
        """
        if not count:
            return
        shown_for: list[int] = []  # For each scene read so far, which caption will be its own.

        def distinct() -> Iterator[Stills]:
            last: Stills = []
            for stills in scenes:
                same = len(stills) == len(last) and all(map(identical, stills, last, strict=True))
                shown_for.append(shown_for[-1] + (not same) if shown_for else 0)
                if not same:
                    yield (last := stills)

        shown, captions, done = distinct(), list[str](), 0
        written = self._loaded.describe(shown)
        if isinstance(written, str) or not isinstance(written, Iterable):
            raise self._error()
        for caption in written:
            if not isinstance(caption, str) or len(captions) == count:
                raise self._error()
            captions.append(" ".join(caption.split()))
            while done < len(shown_for) and shown_for[done] < len(captions):
                yield captions[shown_for[done]]
                done += 1
        for _ in shown:  # The captioner need not have read to the end.
            pass
        if len(captions) != shown_for[-1] + 1:
            raise self._error()
        yield from (captions[index] for index in shown_for[done:])

    def _error(self) -> GatcaruError:
        return GatcaruError(
            f"The captioner {self.name} did not give one string for each scene that it was shown. "
            "Correct its describe method."
        )
