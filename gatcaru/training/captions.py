"""Training the word decoder. The head is frozen, so that its scores cannot suffer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from gatcaru.data.examples import Example
from gatcaru.errors import GatcaruError
from gatcaru.model.trained import encode_scene, read_scenes
from gatcaru.model.vocabulary import Vocabulary, choose_words
from gatcaru.model.weights import to_arrays
from gatcaru.nn import Head, WordDecoder
from gatcaru.nn.word_ridge import WordRidge
from gatcaru.streams import steps_within
from gatcaru.tensorfile import prefixed
from gatcaru.training.loop import Stage, TrainingRun, run_stage

_CAPTIONS_A_SCENE = 5  # In one epoch. More would overfit the scenes before the words are learned.
_LEAST_BATCHES = 40  # A small corpus is repeated within an epoch, to be learned at all.


@dataclass(frozen=True)
class _Scene:
    """A scene's encoded steps (steps, size), and its captions."""

    steps: Tensor
    captions: list[str]


def learn_words(
    head: Head,
    train: Sequence[Example],
    validation: Sequence[Example],
    training_run: TrainingRun,
    known: Sequence[str],
    weights: Mapping[str, np.ndarray],
) -> tuple[dict[str, np.ndarray], list[str], list[dict[str, Any]]]:
    """Train a word decoder on the captioned scenes.

    Args:
        head: The trained head, which encodes the scenes.
        train: The videos to learn from.
        validation: The videos that choose the epoch.
        training_run: The processes, seed and folder of this training.
        known: The vocabulary of a decoder to fine-tune, or none.
        weights: That decoder's weights, or none.

    Returns:
        The weights, the vocabulary, and each epoch's losses.
    """
    config, process_group = head.config.words, training_run.process_group
    scenes, held = (_scenes(head, examples, training_run) for examples in (train, validation))
    words = choose_words((c for scene in scenes for c in scene.captions), config.min_count, known)
    if not words:
        raise GatcaruError("The captions hold no words. Write some, or set train.learn=scores.")
    vocabulary = Vocabulary(words)
    torch.manual_seed(training_run.seed)
    decoder = WordDecoder(scenes[0].steps.shape[1], len(vocabulary), config.width, config.dropout)
    _start(decoder, scenes, weights)

    def numbered(captions: Iterable[str]) -> Tensor:
        rows = [vocabulary.encode(caption)[: config.max_words] for caption in captions]
        return pad_sequence([torch.tensor(row, dtype=torch.long) for row in rows], batch_first=True)

    def losses(decoder: WordDecoder, batch: Sequence[_Scene]) -> Tensor:
        """Each word's loss in both directions."""
        owners = torch.tensor([i for i, scene in enumerate(batch) for _ in scene.captions])
        captions = numbered(c for scene in batch for c in scene.captions).to(process_group.device)
        memory, mask = read_scenes(decoder, [scene.steps for scene in batch])
        ahead, back = (decoder(captions, memory[owners], mask[owners], way).sum() for way in (0, 1))
        return (ahead + back) / (2 * (captions.count_nonzero() + len(captions)))

    def batches(rng: np.random.Generator) -> list[list[_Scene]]:
        repeats = -(-_LEAST_BATCHES * config.batch_size // len(scenes))
        drawn = [
            _Scene(
                s.steps,
                [s.captions[i] for i in rng.permutation(len(s.captions))[:_CAPTIONS_A_SCENE]],
            )
            for s in scenes * repeats
        ]
        return process_group.batches(drawn, config.batch_size, rng)

    def validate(decoder: WordDecoder) -> float | None:
        return process_group.mean(
            [float(losses(decoder, [scene])) for scene in process_group.share(held)]
        )

    optimiser = torch.optim.AdamW(
        decoder.to(process_group.device).parameters(), config.lr, weight_decay=0.05, fused=True
    )
    stage = Stage(
        "words",
        decoder,
        optimiser,
        batches,
        losses,
        validate,
        config.epochs,
        config.patience,
        0.99,
        "loss",
    )
    history = run_stage(stage, training_run)
    gists = decoder.gists([scene.steps for scene in scenes]).cpu()
    ridge = WordRidge.fit(gists, [numbered(s.captions) for s in scenes], len(vocabulary))
    arrays = prefixed("words/", to_arrays(decoder))
    arrays |= prefixed("word_ridge/", {name: value.numpy() for name, value in vars(ridge).items()})
    return {name: array.astype(np.float16) for name, array in arrays.items()}, words, history


def _scenes(head: Head, examples: Sequence[Example], training_run: TrainingRun) -> list[_Scene]:
    scenes = []
    for done, example in enumerate(examples, 1):
        edges_s = example.store.edges_s(example.entry.id)
        for span, captions in example.labels().scene_captions(example.entry.duration_s).items():
            window = example.window(head.shapes, *steps_within(edges_s, *span), target=False)
            scenes.append(
                _Scene(
                    encode_scene(head, window.streams, training_run.process_group.device), captions
                )
            )
        training_run.progress("Encoding scenes", done, len(examples))
    return scenes


@torch.no_grad()
def _start(decoder: WordDecoder, scenes: list[_Scene], weights: Mapping[str, np.ndarray]) -> None:
    """Standardise the inputs, then take over what fits of an earlier decoder."""
    steps = torch.cat([scene.steps for scene in scenes[:: len(scenes) // 5000 + 1]]).float()
    deviation = steps.std(0, correction=0)
    decoder.mean.copy_(steps.mean(0))
    # What never varied in training has taught nothing, and must not be magnified when it does.
    decoder.scale.copy_((deviation > 1e-4) / (deviation + deviation.median() * 0.5 + 1e-3))
    for name, value in decoder.state_dict().items():
        old = weights.get(name)
        grows = name in ("embedding.weight", "bias")  # New words come after the known ones.
        if old is not None and old.shape[grows:] == value.shape[grows:]:
            value[: len(old)] = torch.tensor(old)
