"""Videos of one or several stores, as a model meets them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

from gatcaru.config import differences
from gatcaru.config.features import FeatureConfig
from gatcaru.data.entry import Entry
from gatcaru.data.labels import Labels
from gatcaru.data.splits import shuffled_groups
from gatcaru.data.store import Store
from gatcaru.errors import GatcaruError
from gatcaru.files import digest
from gatcaru.streams import Shapes, Window


@dataclass(frozen=True, slots=True)
class Example:
    """A stored video. Its arrays stay on the disk until they are needed."""

    store: Store
    entry: Entry

    def labels(self) -> Labels:
        """The video's labels."""
        return self.store.labels(self.entry.id)

    def key(self) -> str:
        """Changes when the stored streams or labels do, but not when a source is only touched."""
        entry = self.entry
        checksums = self.store.file(entry.id).header()["checksums"]
        return digest(entry.id, entry.identities, entry.labels_key, checksums)

    def window(self, names: Iterable[str], start: int, stop: int, *, target: bool = True) -> Window:
        """Some steps of those of the named streams that the video has."""
        entry = self.entry
        streams = self.store.window(entry.id, [n for n in names if n in entry.shapes], start, stop)
        rated = target and entry.has_scores
        return Window(
            streams, entry.duration_s, self.labels().target(streams.edges_s) if rated else None
        )


def examples_of(store: Store, ids: Iterable[str] | None = None) -> list[Example]:
    """The named videos of a store, or all."""
    return [Example(store, store.entries[id]) for id in (store.entries if ids is None else ids)]


def identities(examples: Iterable[Example]) -> set[str]:
    """Every mark by which these videos are known."""
    return {identity for example in examples for identity in example.entry.identities}


def without(examples: Iterable[Example], marks: set[str]) -> list[Example]:
    """Leave out the videos that have one of these identities."""
    return [example for example in examples if marks.isdisjoint(example.entry.identities)]


def hold_out(
    train: Sequence[Example], validation: Sequence[Example], share: float, seed: int
) -> tuple[list[Example], list[Example]]:
    """Training and validation videos: those given or, without any, a seeded share."""
    if not validation:
        groups = shuffled_groups((example.entry for example in train), seed)
        count = min(round(share * len(groups)), len(groups) - 1)
        kept = without(train, {group[0].identities[0] for group in groups[: max(count, 0)]})
        return kept, without(train, identities(kept))
    kept = without(train, identities(validation))
    return (kept, list(validation)) if kept else hold_out(validation, [], share, seed)


def shared_features(examples: Iterable[Example]) -> FeatureConfig | None:
    """The settings that made all these videos' streams. Only optional streams may differ."""
    found = {e.entry.features: e.store.path for e in examples if e.entry.features}
    for (one, path), (other, other_path) in combinations(found.items(), 2):
        if changed := differences(one.including(other), other.including(one)):
            raise GatcaruError(f"{path}: has {changed} as in {other_path}. Prepare both alike.")
    return reduce(FeatureConfig.including, found) if found else None


def shared_shapes(examples: Iterable[Example]) -> dict[str, list[int]]:
    """Every stream that any of these videos has."""
    shapes: dict[str, list[int]] = {}
    for example in examples:
        for name, shape in example.entry.shapes.items():
            if shapes.setdefault(name, shape) != shape:
                raise GatcaruError(
                    f"{example.store.path}: {name!r} has shape {shape} for {example.entry.id} and "
                    f"{shapes[name]} for other videos. Use the same features for all."
                )
    return shapes


def check_usable(examples: Iterable[Example], shapes: Shapes) -> None:
    """Refuse a video that is damaged, or has none of the model's streams."""
    for example in examples:
        example.store.file(example.entry.id).read()
        if not shapes.keys() & example.entry.shapes.keys():
            raise GatcaruError(
                f"{example.store.path}: {example.entry.id} has none of the streams {list(shapes)}. "
                "Use the same features for all videos."
            )
