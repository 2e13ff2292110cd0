"""`evaluate`: how well a model does on videos that it has not seen."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from gatcaru.captions.smolvlm import ADAPTER
from gatcaru.checkpoint import Checkpoint
from gatcaru.config import check_captioner
from gatcaru.config.features import FeatureConfig
from gatcaru.data.examples import Example, check_usable, examples_of, shared_shapes, without
from gatcaru.data.store import Store
from gatcaru.devices import pick_device
from gatcaru.errors import GatcaruError
from gatcaru.evaluation.evaluator import Evaluator, Metrics
from gatcaru.evaluation.report import Report, average
from gatcaru.jobs.train import StorePath
from gatcaru.model.scoring import score_example
from gatcaru.model.trained import Model
from gatcaru.nn import Head
from gatcaru.progress import Progress, silent

_RANDOM_DRAWS = 5


def evaluate(
    store: StorePath,
    *,
    model: str | Path | None = None,
    split: str = "test",
    captioner: str | None = None,
    head: type[Head] | None = None,
    device: str = "auto",
    progress: Progress = silent,
) -> Report:
    """Measure a model, by default the shipped one, on a split of a store or on `all` of it.

    Videos that trained the model or the captioner are left out of the `test` split and of `all`.
    Captions are measured with `captioner`; by default the model's own decoder, if it has one.
    """
    checkpoint, opened = Checkpoint.load(model), Store(store)
    if split not in ("train", "validation", "test", "all"):
        raise GatcaruError(f"There is no split {split!r}. Use train, validation, test or all.")
    chosen = examples_of(
        opened, [id for id, name in opened.splits().items() if split in (name, "all")]
    )
    if not chosen:
        raise GatcaruError(f"{opened.path}: has no {split} videos. Choose another --split.")
    captioner = check_captioner(captioner or ("bicaru" if checkpoint.vocabulary else "none"))
    described = [e for e in chosen if e.entry.has_captions and captioner != "none"]
    rated = [e for e in chosen if e.entry.has_scores and checkpoint.scores]
    if not (rated or described):
        raise GatcaruError(
            f"{opened.path}: its {split} videos have no labels that this model can be measured by. "
            "Add --labels to `prepare`, or name a --captioner."
        )
    if split in ("test", "all"):
        taught = {"bicaru": checkpoint.trained_on, "vlm": ADAPTER.header()["trained_on"]}
        rated = without(rated, set(checkpoint.trained_on))
        described = without(described, set(taught.get(captioner, ())))
    if not (rated or described):
        raise GatcaruError(
            f"{opened.path}: all of its {split} videos trained this model, so they cannot test it. "
            "Use `gatcaru crossval`, or a model trained without them."
        )
    if rated or captioner == "bicaru":
        checkpoint.check_fits(opened.path, opened.features, shared_shapes(examples_of(opened)))
        check_usable([*rated, *described], checkpoint.shapes)

    loaded = Model(checkpoint, pick_device(device), head)
    videos, baselines = {}, []
    for done, example in enumerate(rated, 1):
        evaluator = evaluator_of(example)
        videos[example.entry.id] = evaluator.measure(
            score_example(loaded.head, example, loaded.device)
        )
        baselines.append(baseline_rows(evaluator))
        progress("Scoring", done, len(rated))
    captions: Metrics = {}
    details: dict[str, object] = {"split": split}
    if described:
        from gatcaru.evaluation.captioners import measure_captions

        captions, about = measure_captions(described, loaded, captioner, progress)
        details |= about
    measured = len({example.entry.id for example in (*rated, *described)})
    return Report(
        features=name_features(checkpoint.features, checkpoint.shapes),
        coverage=f"{measured} of {len(chosen)} videos",
        videos=videos,
        baselines=average_rows(baselines),
        captions=captions,
        details=details,
    )


def evaluator_of(example: Example) -> Evaluator:
    """The judge of a stored video."""
    return Evaluator(example.labels(), example.store.edges_s(example.entry.id))


def baseline_rows(evaluator: Evaluator) -> dict[str, Metrics]:
    """What chance, a constant and people get on one video."""
    steps = len(evaluator.edges_s) - 1
    rng = np.random.default_rng(steps)
    return {
        "random": average(evaluator.chance(rng) for _ in range(_RANDOM_DRAWS)),
        "constant": evaluator.measure(np.full(steps, 0.5)),
        "human": evaluator.humans(),
    }


def average_rows(videos: Sequence[dict[str, Metrics]]) -> dict[str, Metrics]:
    """Each baseline's means over the videos, where it has any."""
    rows = {
        name: average(video[name] for video in videos) for name in (videos[0] if videos else ())
    }
    return {name: row for name, row in rows.items() if row}


def name_features(features: FeatureConfig | None, streams: Iterable[str]) -> str:
    """Says what a result was obtained from."""
    names = ", ".join(streams)
    if features is None:
        return f"imported: {names}"
    return f"{features.backbone} at {features.size} px every {features.step_s:g} s: {names}"
