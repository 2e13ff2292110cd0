"""Dividing videos between training, validation and testing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from gatcaru.data.entry import Entry
from gatcaru.data.items import Split
from gatcaru.data.names import NameIndex
from gatcaru.errors import GatcaruError
from gatcaru.files import digest, read_text

_SHARES: dict[Split, float] = {"train": 0.7, "validation": 0.15, "test": 0.15}


@dataclass(frozen=True)
class Fold:
    """Ids of one round of cross-validation."""

    train: list[str]
    test: list[str]


def shuffled_groups(entries: Iterable[Entry], seed: int) -> list[list[Entry]]:
    """Videos in a seeded order that adding more does not change. Copies of one stay together."""
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.identities[0]].append(entry)
    return sorted(groups.values(), key=lambda group: digest(seed, group[0].id))


def make_splits(
    entries: Iterable[Entry], saved: Mapping[str, Split], seed: int
) -> dict[str, Split]:
    """Give a split to each video without one, labelled or not, so that no video ever moves.

    Labelled videos are divided by the shares among themselves, since only they can test a model.
    """
    splits = dict(saved)
    groups = shuffled_groups(entries, seed)
    # Where the source gives splits, its test set stays as it was given.
    given = any(entry.split for group in groups for entry in group)
    for labelled in (True, False):
        counts: Counter[Split] = Counter()
        waiting = []
        for group in groups:
            if any(entry.is_labelled for entry in group) != labelled:
                continue
            if known := [split for entry in group if (split := entry.split or saved.get(entry.id))]:
                counts[known[0]] += 1
                splits |= {e.id: known[0] for e in group if not e.split and e.id not in saved}
            elif not given:
                waiting.append(group)
        for group in waiting:
            total = counts.total() + 1
            name = max(_SHARES, key=lambda name: _SHARES[name] * total - counts[name])
            counts[name] += 1
            splits |= {entry.id: name for entry in group}
    return splits


def make_folds(entries: Sequence[Entry], seed: int, count: int = 5) -> list[Fold]:
    """Disjoint folds that test every video once."""
    groups = shuffled_groups(entries, seed)
    tests = [{e.id for group in groups[start::count] for e in group} for start in range(count)]
    return [
        Fold([e.id for e in entries if e.id not in test], sorted(test)) for test in tests if test
    ]


def read_folds(path: Path, names: NameIndex) -> tuple[list[Fold], int]:
    """The folds of a JSON or YAML split file, and how many videos it names.

    Videos that the store lacks are left out.
    """
    try:
        # JSON is YAML, but for the tabs that may indent it. This loader leaves 007 a name.
        listed = yaml.load(read_text(path).expandtabs(2), yaml.BaseLoader)
        if not listed:
            raise ValueError("it is empty")
        keys = [
            [list(map(str, fold[key])) for key in ("train_keys", "test_keys")] for fold in listed
        ]
        folds = [
            Fold(*([id for key in part if (id := names.find(key))] for part in parts))
            for parts in keys
        ]
    except (yaml.YAMLError, KeyError, TypeError, ValueError) as error:
        raise GatcaruError(
            f"{path}: is not a split file ({' '.join(str(error).split())}). "
            "Write a list of folds, each with train_keys and test_keys."
        ) from error
    for number, fold in enumerate(folds, 1):
        if both := set(fold.train) & set(fold.test):
            raise GatcaruError(
                f"{path}: fold {number} both trains and tests on {min(both)}. Remove it from one; "
                "other datasets go in --also-train."
            )
    if not any(fold.test for fold in folds):
        raise GatcaruError(f"{path}: names no test video of this store. Check the keys.")
    named = {key for parts in keys for part in parts for key in part}
    return [fold for fold in folds if fold.test], len(named)
