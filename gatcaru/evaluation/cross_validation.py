"""Running the rounds of a cross-validation, and gathering their results."""

import json
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

from gatcaru.data.examples import check_usable, shared_shapes
from gatcaru.devices import pick_device
from gatcaru.evaluation.comparison import REPORT_NAME
from gatcaru.evaluation.folds import Round
from gatcaru.evaluation.held_out import evaluator_of, warn_if_few
from gatcaru.evaluation.predictions import as_json, predict_scores
from gatcaru.evaluation.report import (
    Metrics,
    Report,
    average,
    baseline_means,
    means,
    name_features,
)
from gatcaru.files import cache_folder, digest, exclusive, write_text, writing
from gatcaru.model.trained import Model
from gatcaru.progress import Progress, silent
from gatcaru.training.loop import TrainingRun
from gatcaru.training.process_group import ProcessGroup
from gatcaru.training.trainer import train_checkpoint

_RESULT_NAME = "result.json"


@dataclass(frozen=True)
class _Result:
    """What one round measured. Its file is written last, and so marks the round as finished."""

    key: str
    seed: int
    streams: list[str]
    validation: float | None
    epoch: int
    videos: dict[str, Metrics]


def cross_validate(
    rounds: Sequence[Round],
    named: int,
    details: Mapping[str, str],
    output: Path | None,
    progress: Progress,
) -> Report:
    """Run the rounds that are not finished yet. `named` is how many videos were asked for."""
    folder = output or cache_folder() / "crossval" / digest([round.key for round in rounds])
    with exclusive(folder):
        results = []
        for done, round in enumerate(rounds):
            progress("Folds", done, len(rounds))
            if (result := _finished(folder / round.name, round.key)) is None:
                with writing(folder):  # They would describe models that are about to be replaced.
                    (folder / REPORT_NAME).unlink(missing_ok=True)
                    (folder / round.name / _RESULT_NAME).unlink(missing_ok=True)
                    (folder / round.name).mkdir(exist_ok=True)
                result = _run_round(round, folder / round.name if output else None)
                write_text(folder / round.name / _RESULT_NAME, json.dumps(asdict(result)))
            results.append(result)
        progress("Folds", len(rounds), len(rounds))
        report = _report(rounds, results, named, details)
        write_text(folder / REPORT_NAME, json.dumps(report.to_dict(), indent=1))
    if output is None:  # Kept only to resume from: the code may change before the next call.
        shutil.rmtree(folder)
    warn_if_few(len(report.videos), "Label more videos.")
    return report


def _finished(folder: Path, key: str) -> _Result | None:
    with suppress(OSError, ValueError, TypeError):
        result = _Result(**json.loads((folder / _RESULT_NAME).read_bytes()))
        return result if result.key == key else None
    return None


def _run_round(round: Round, folder: Path | None) -> _Result:
    """Train and test. The checkpoint and the predictions are kept in `folder`, if there is one."""
    recipe, test = round.recipe, round.test
    shared_shapes([*recipe.train, *test])
    device = pick_device(recipe.config.device)
    checkpoint = train_checkpoint(
        recipe, TrainingRun(ProcessGroup(device), recipe.config.seed, round.key)
    )
    check_usable(test, checkpoint.shapes)
    scored = list(predict_scores(Model(checkpoint, device, recipe.head), test, silent))
    if folder:
        checkpoint.save(folder)
        predictions = as_json(test[0].store, {e.entry.id: scores for e, scores in scored})
        write_text(folder / "predictions.json", json.dumps(predictions))
    curve = [epoch["validation"] for epoch in checkpoint.history["scores"]]
    best = max(curve) if curve and None not in curve else None
    return _Result(
        key=round.key,
        seed=recipe.config.seed,
        streams=list(checkpoint.shapes),
        validation=best,
        epoch=len(curve) if best is None else curve.index(best) + 1,
        videos={e.entry.id: evaluator_of(e).measure(scores) for e, scores in scored},
    )


def _report(
    rounds: Sequence[Round], results: Sequence[_Result], named: int, details: Mapping[str, str]
) -> Report:
    baselines, domains = {}, {}
    for id, example in {e.entry.id: e for round in rounds for e in round.test}.items():
        evaluator = evaluator_of(example)
        baselines[id] = evaluator.baselines()
        if evaluator.labels.domain:
            domains[id] = evaluator.labels.domain
    by_seed = defaultdict(list)
    for result in results:
        by_seed[result.seed].append(result)
    videos = _video_means(results)
    validation = [result.validation for result in results if result.validation is not None]
    return Report(
        features=name_features(rounds[0].test[0].store.features, results[0].streams),
        coverage=f"{len(videos)} of {named} videos",
        videos=videos,
        baselines=baseline_means(baselines, domains),
        details={
            **details,
            "seeds": {seed: means(_video_means(own), domains) for seed, own in by_seed.items()},
            "validation": fmean(validation) if validation else None,
            "epochs": [result.epoch for result in results],
            "folds": [round.name for round in rounds],
        },
        video_domains=domains,
    )


def _video_means(results: Sequence[_Result]) -> dict[str, Metrics]:
    by_video = defaultdict(list)
    for result in results:
        for id, metrics in result.videos.items():
            by_video[id].append(metrics)
    return {id: average(by_video[id]) for id in sorted(by_video)}
