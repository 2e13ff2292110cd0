"""Measuring a trained model on the stored videos that it has not seen."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

from gatcaru.captions.table import CaptionerChoice
from gatcaru.checkpoint import Checkpoint
from gatcaru.data.examples import Example, examples_of, without
from gatcaru.data.store import Store
from gatcaru.errors import GatcaruError
from gatcaru.evaluation.evaluator import Evaluator
from gatcaru.evaluation.predictions import check_fits, predict_scores
from gatcaru.evaluation.report import Metrics, Report, baseline_means, name_features
from gatcaru.model.trained import Model
from gatcaru.progress import Progress

logger = logging.getLogger(__name__)

FEW_VIDEOS = 10
"""With fewer videos, one of them can decide a mean."""

_MORE = "Label more videos, or use `gatcaru crossval`, which tests on every labelled one."
_TRAINED = "used to train this model"
_UNLABELLED = "no labels that this model can be measured by"
_NO_ORDER = "labels that rate every moment alike"


@dataclass(frozen=True)
class SplitVideos:
    """The videos of a split, and those among them that can measure scores or captions."""

    split: str
    ids: list[str]
    rated: list[Example]
    described: list[Example]
    labelled: set[str]
    """The ids of the videos with usable labels, including those that trained the model."""


def choose_videos(
    store: Store, split: str, checkpoint: Checkpoint, captioner: CaptionerChoice
) -> SplitVideos:
    """The split's labelled videos. `test` and `all` leave out those that trained the model."""
    chosen = examples_of(store, store.ids_in(split))
    described = [e for e in chosen if e.entry.has_captions and captioner.reads != "nothing"]
    rated = [e for e in chosen if e.entry.has_scores and checkpoint.scores]
    if not (labelled := {example.entry.id for example in (*rated, *described)}):
        remedy = "Add --labels to `prepare`, or name a --captioner."
        if not any(e.entry.is_labelled for e in chosen) and any(
            entry.has_scores for entry in store.entries.values()
        ):
            remedy = "Label some of them, or use `gatcaru crossval`, which tests every video."
        raise GatcaruError(f"{store.path}: its {split} videos have {_UNLABELLED}. {remedy}")
    if split in ("test", "all"):
        rated = without(rated, set(checkpoint.trained_on))
        described = without(described, set(captioner.trained_on(checkpoint)))
    if not (rated or described):
        raise GatcaruError(
            f"{store.path}: all of its {split} videos trained this model, so they cannot test it. "
            "Use `gatcaru crossval`, or a model trained without them."
        )
    if rated or captioner.reads == "streams":
        check_fits(checkpoint, store, [*rated, *described])
    return SplitVideos(split, [e.entry.id for e in chosen], rated, described, labelled)


def measure_model(
    model: Model, test: SplitVideos, captioner: CaptionerChoice, progress: Progress
) -> Report:
    """The metrics of the model's scores and of the captions, and why any video was left out."""
    videos, baselines, domains = {}, {}, {}
    for example, scores in predict_scores(model, test.rated, progress):
        id, evaluator = example.entry.id, evaluator_of(example)
        if metrics := evaluator.measure(scores):
            videos[id], baselines[id] = metrics, evaluator.baselines()
            if evaluator.labels.domain:
                domains[id] = evaluator.labels.domain
    captions: Metrics = {}
    about: dict[str, object] = {}
    if test.described:
        from gatcaru.evaluation.captioners import measure_captions

        captions, about = measure_captions(test.described, model, captioner, progress)
    measured = videos.keys() | {example.entry.id for example in test.described}
    left_out = _left_out(test, measured)
    for reason, ids in left_out.items():
        names = ", ".join(ids[:5]) + (", ..." if len(ids) > 5 else "")
        logger.warning("Left out %d of %d videos (%s): %s", len(ids), len(test.ids), reason, names)
    warn_if_few(min(filter(None, [len(videos), len(test.described)]), default=0), _MORE)
    return Report(
        features=name_features(model.checkpoint.features, model.checkpoint.shapes),
        coverage=f"{len(measured)} of {len(test.ids)} videos",
        videos=videos,
        baselines=baseline_means(baselines, domains),
        captions=captions,
        details={"split": test.split, "left_out": left_out, **about},
        video_domains=domains,
    )


def evaluator_of(example: Example) -> Evaluator:
    """The evaluator of a stored video's scores."""
    return Evaluator(example.labels(), example.store.edges_s(example.entry.id))


def warn_if_few(count: int, remedy: str) -> None:
    """Warn that a mean over `count` videos says little."""
    if count < FEW_VIDEOS:
        videos = "1 video was" if count == 1 else f"{count} videos were"
        logger.warning("Only %s measured, which is too few to judge a model by. %s", videos, remedy)


def _left_out(test: SplitVideos, measured: Collection[str]) -> dict[str, list[str]]:
    rated = {example.entry.id for example in test.rated}
    reasons: dict[str, list[str]] = {}
    for id in test.ids:
        if id not in measured:
            reason = _NO_ORDER if id in rated else _TRAINED if id in test.labelled else _UNLABELLED
            reasons.setdefault(reason, []).append(id)
    return reasons
