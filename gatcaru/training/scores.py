"""Learning the scores."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gatcaru.data.examples import Example
from gatcaru.model.scoring import score_example, window_ranges, window_steps
from gatcaru.nn.batch import Batch, collate
from gatcaru.nn.head import Head
from gatcaru.training.loop import Stage, TrainingRun, run_stage
from gatcaru.training.objectives import score_loss

_Draw = tuple[Example, int, int, list[str]]
"""A window of a video, and the streams that it keeps."""


def learn_scores(
    head: Head,
    train: Sequence[Example],
    validation: Sequence[Example],
    training_run: TrainingRun,
) -> list[dict[str, Any]]:
    """Fit `head`, and keep the epoch whose scores correlate best on the validation videos."""
    config, process_group = head.config, training_run.process_group
    fixed = head.fixed_epochs is not None
    if fixed:
        train, validation = [*train, *validation], []
    # A head's closed form needs labels; unlabelled videos would only set its scales.
    rated = [example for example in train if example.entry.has_scores] or train

    def ranges(example: Example) -> list[tuple[int, int]]:
        size = window_steps(head, example.entry.steps, example.entry.duration_s)
        return list(window_ranges(example.entry.steps, size, size))

    def whole(examples: Sequence[Example]) -> Iterator[Batch]:
        for done, example in enumerate(examples, 1):
            for start, stop in ranges(example):
                yield collate(
                    [example.window(head.shapes, start, stop)], head.shapes, process_group.device
                )
            training_run.progress("Fitting", done, len(examples))

    def batches(rng: np.random.Generator) -> list[list[_Draw]]:
        draws = []
        for example in train:
            names = [name for name in head.shapes if name in example.entry.shapes]
            for start, stop in ranges(example):
                # Shifted, not drawn anywhere: that would seldom reach a long video's two ends.
                size = stop - start
                shift = int(rng.integers(-(size // 2), size // 2 + 1))
                start = min(max(start + shift, 0), example.entry.steps - size)
                kept = [name for name in names if rng.random() >= config.model.modality_dropout]
                draws.append((example, start, start + size, kept or names))
        return process_group.batches(draws, config.train.batch_size, rng)

    def loss(head: Head, draws: list[_Draw]) -> Tensor:
        windows = [example.window(names, start, stop) for example, start, stop, names in draws]
        batch = collate(windows, head.shapes, process_group.device)
        own = head.loss(batch)
        return score_loss(head(batch), batch, config.train) if own is None else own

    def validate(head: Head) -> float | None:
        results = []
        for example in process_group.share(validation):
            target = example.labels().target(example.store.edges_s(example.entry.id))
            if target is not None and np.ptp(target) > 1e-9:
                scores = score_example(head, example, process_group.device)
                results.append(np.corrcoef(scores, target)[0, 1] if np.ptp(scores) else 0.0)
        return process_group.mean(results)

    head.eval().fit(whole(rated))
    epochs = config.train.epochs if head.fixed_epochs is None else head.fixed_epochs
    groups = head.parameter_groups()
    if not epochs or not any(group["params"] for group in groups):
        return []
    optimiser = torch.optim.AdamW(
        groups, config.train.lr, weight_decay=config.train.weight_decay, fused=True
    )
    average = 0 if fixed and not head.average_weights else config.train.average
    stage = Stage(
        "scores", head, optimiser, batches, loss, validate, epochs, config.train.patience, average
    )
    history = run_stage(stage, training_run)
    if validation:
        head.fit(whole([*rated, *validation]))
    return history
