"""`crossval`: train and test over folds, with nothing chosen on a test fold."""

import json
import shutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from gatcaru.config import ConfigSource
from gatcaru.data.examples import (
    Example,
    check_usable,
    examples_of,
    identities,
    shared_shapes,
    without,
)
from gatcaru.data.names import NameIndex
from gatcaru.data.splits import Fold, make_folds, read_folds
from gatcaru.data.store import Store
from gatcaru.devices import pick_device
from gatcaru.errors import GatcaruError
from gatcaru.evaluation.evaluator import Evaluator, Metrics
from gatcaru.evaluation.report import Report, average
from gatcaru.files import cache_folder, digest, exclusive, write_text
from gatcaru.jobs.evaluate import average_rows, baseline_rows, evaluator_of, name_features
from gatcaru.jobs.train import StorePath, open_stores, training_config
from gatcaru.model.scoring import score_example
from gatcaru.model.trained import Model
from gatcaru.nn import Head
from gatcaru.progress import Progress, silent
from gatcaru.training.loop import TrainingRun
from gatcaru.training.process_group import ProcessGroup
from gatcaru.training.trainer import Recipe, train_checkpoint


def crossval(
    store: StorePath,
    *,
    splits: str | Path | None = None,
    also_train: Sequence[StorePath] = (),
    transfer: bool = False,
    seeds: int = 1,
    output: str | Path | None = None,
    config: ConfigSource = None,
    overrides: Sequence[str] = (),
    head: type[Head] | None = None,
    progress: Progress = silent,
) -> Report:
    """Cross-validate the scores over a split file's folds, or five seeded ones.

    `also_train` makes it the augmented setting, and with `transfer` only those stores train.
    The same call resumes after the last finished fold. `output` keeps the folds and `report.json`.
    """
    settings, init = training_config(config, [*overrides, "train.learn=scores"])
    opened, *others = open_stores([store, *also_train], settings)
    if transfer and not others:
        raise GatcaruError("--transfer trains on other stores only. Name one with --also-train.")
    extra = [example for other in others for example in examples_of(other)]
    folds, named = _folds(opened, splits, transfer)
    rounds = []
    for seed in range(settings.seed, settings.seed + seeds):
        for fold in folds:
            test = [e for e in examples_of(opened, fold.test) if e.entry.has_scores]
            train = without(examples_of(opened, fold.train) + extra, identities(test))
            if init and not identities(test).isdisjoint(init.trained_on):
                raise GatcaruError(
                    f"{settings.train.init}: was trained on test videos. Use another."
                )
            if test and train:
                recipe = Recipe(settings.model_copy(update={"seed": seed}), train, (), head, init)
                key = digest(recipe.key(), Recipe(settings, test).key())
                rounds.append((key, recipe, test))
    if not rounds:
        raise GatcaruError(f"{opened.path}: needs at least two videos with ratings or highlights.")

    folder = Path(output or cache_folder() / "crossval" / digest([key for key, *_ in rounds]))
    evaluator = cache(lambda id: evaluator_of(examples_of(opened, [id])[0]))
    process_group = ProcessGroup(pick_device(settings.device))
    results = []
    with exclusive(folder):
        for done, (key, recipe, test) in enumerate(rounds):
            progress("Folds", done, len(rounds))
            path = folder / f"fold-{key}.json"
            if (result := _finished(path)) is None:
                result = _run_fold(
                    recipe, test, TrainingRun(process_group, recipe.config.seed, key), evaluator
                )
                write_text(path, json.dumps(result))
            results.append(result)
        progress("Folds", len(rounds), len(rounds))

        by_video: dict[str, list[Metrics]] = defaultdict(list)
        by_seed: dict[int, list[Metrics]] = defaultdict(list)
        for result in results:
            for id, metrics in result["videos"].items():
                by_video[id].append(metrics)
                by_seed[result["seed"]].append(metrics)
        validation = [r["validation"] for r in results if r["validation"] is not None]
        report = Report(
            features=name_features(opened.features, results[0]["streams"]),
            coverage=f"{len(by_video)} of {named} videos",
            videos={id: average(by_video[id]) for id in sorted(by_video)},
            baselines=average_rows([baseline_rows(evaluator(id)) for id in by_video]),
            details={
                "head": head.__qualname__ if head else settings.head,
                "setting": "transfer" if transfer else "augmented" if others else "canonical",
                "seeds": {seed: average(metrics) for seed, metrics in by_seed.items()},
                "validation": sum(validation) / len(validation) if validation else None,
                "epochs": [result["epoch"] for result in results],
            },
        )
        write_text(folder / "report.json", json.dumps(report.to_dict(), indent=1))
    if output is None:  # Kept only to resume from: the code may change before the next call.
        shutil.rmtree(folder)
    return report


def _folds(store: Store, splits: str | Path | None, transfer: bool) -> tuple[list[Fold], int]:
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


def _finished(path: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return None


def _run_fold(
    recipe: Recipe,
    test: list[Example],
    training_run: TrainingRun,
    evaluator: Callable[[str], Evaluator],
) -> dict[str, Any]:
    shared_shapes([*recipe.train, *test])
    model = Model(
        train_checkpoint(recipe, training_run), training_run.process_group.device, recipe.head
    )
    check_usable(test, model.checkpoint.shapes)
    curve = [epoch["validation"] for epoch in model.checkpoint.history["scores"]]
    best = max(curve) if curve and None not in curve else None
    return {
        "seed": training_run.seed,
        "streams": list(model.checkpoint.shapes),
        "validation": best,
        "epoch": len(curve) if best is None else curve.index(best) + 1,
        "videos": {
            e.entry.id: evaluator(e.entry.id).measure(score_example(model.head, e, model.device))
            for e in test
        },
    }
