"""Planning a cross-validation: which videos train and which test in each round."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gatcaru.data.examples import Example, examples_of, identities, without
from gatcaru.data.names import NameIndex
from gatcaru.data.splits import Fold, make_folds, read_folds
from gatcaru.data.store import Store
from gatcaru.errors import GatcaruError
from gatcaru.files import digest
from gatcaru.training.trainer import Recipe


@dataclass(frozen=True)
class Round:
    """One fold, trained with one seed."""

    name: str
    """The name of its folder."""
    recipe: Recipe
    test: list[Example]
    key: str
    """Changes with anything that changes its result."""


def folds_of(store: Store, splits: str | Path | None, transfer: bool) -> tuple[list[Fold], int]:
    """A split file's folds or five seeded ones, and how many videos they were meant to have."""
    entries = store.entries.values()
    if splits is not None:
        folds, named = read_folds(Path(splits), NameIndex({e.id: e.aliases for e in entries}))
    else:
        unrated = [entry.id for entry in entries if not entry.has_scores]
        # Always the same folds, so that runs with other seeds can be paired.
        rated = make_folds([entry for entry in entries if entry.has_scores], seed=0)
        folds, named = [Fold(fold.train + unrated, fold.test) for fold in rated], len(entries)
    if transfer:
        return [Fold([], sorted({id for fold in folds for id in fold.test}))], named
    return folds, named


def plan_rounds(store: Store, folds: Sequence[Fold], base: Recipe, seeds: int) -> list[Round]:
    """A round for each seed and fold. `base.train` holds videos that every fold also trains on."""
    rounds = []
    for seed in range(base.config.seed, base.config.seed + seeds):
        config = base.config.model_copy(update={"seed": seed})
        for number, fold in enumerate(folds, 1):
            test = [e for e in examples_of(store, fold.test) if e.entry.has_scores]
            train = without([*examples_of(store, fold.train), *base.train], identities(test))
            if base.init and not identities(test).isdisjoint(base.init.trained_on):
                raise GatcaruError(f"{config.train.init}: was trained on test videos. Use another.")
            if test and train:
                recipe = replace(base, config=config, train=train)
                key = digest(recipe.key(), [example.key() for example in test])
                rounds.append(Round(f"seed-{seed}-fold-{number}", recipe, test, key))
    if not rounds:
        raise GatcaruError(f"{store.path}: needs at least two videos with ratings or highlights.")
    return rounds
