"""From videos and a config to a checkpoint."""

import inspect
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import torch

from gatcaru.checkpoint import Checkpoint
from gatcaru.config import Config
from gatcaru.data.examples import (
    Example,
    check_usable,
    hold_out,
    identities,
    shared_features,
    shared_shapes,
)
from gatcaru.errors import GatcaruError
from gatcaru.files import digest
from gatcaru.model.weights import load_arrays, to_arrays
from gatcaru.nn import HEADS, Head
from gatcaru.nn.context import context_streams
from gatcaru.nn.pooling import is_raw
from gatcaru.tensorfile import prefixed, under
from gatcaru.training.balance import separated, with_balance
from gatcaru.training.captions import learn_words
from gatcaru.training.loop import TrainingRun
from gatcaru.training.scores import learn_scores


@dataclass(frozen=True)
class Recipe:
    """All that decides a training's result."""

    config: Config
    train: Sequence[Example]
    validation: Sequence[Example] = ()
    head: type[Head] | None = None
    init: Checkpoint | None = None

    def key(self) -> str:
        """Changes with the settings, the videos' streams and labels, or the user's head's code."""
        videos = [[example.key() for example in part] for part in (self.train, self.validation)]
        code = self.head and self.head.__qualname__
        with suppress(OSError, TypeError):
            code = self.head and inspect.getsource(self.head)
        config = self.config.model_dump(exclude={"device"})
        return digest(config, videos, code, self.init and self.init.key)


def train_checkpoint(recipe: Recipe, training_run: TrainingRun) -> Checkpoint:
    """Learn the scores, then the words. Each has its own validation videos and its own end."""
    config, init = recipe.config, recipe.init
    scored, captioned = _lessons(recipe)
    used = [example for part in (*scored, *captioned) for example in part]
    features = shared_features(used)
    # Only streams that the scores are trained on get a branch, so no untrained one sways them.
    shapes = _choose_streams(config, shared_shapes(scored[0] or captioned[0]))
    if init:
        init.check_fits(config.train.init, features, shared_shapes(used))
        shapes = init.shapes | (shapes if scored[0] else {})
    shared_shapes(used)
    check_usable(used, shapes)
    config = with_balance(config, scored[0], init.config.model.balance if init else None)
    if config.model.balance:
        scored = separated(scored[0]), scored[1]
    config = _with_context_streams(config, shapes, scored[0], init)
    head = _build_head(replace(recipe, config=config), shapes)
    head.to(training_run.process_group.device)

    history = {}
    if scored[0]:
        history["scores"] = learn_scores(head, *scored, training_run)
    # An earlier decoder read the encoder as it was, so it is dropped unless it is trained on.
    vocabulary: list[str] = []
    words: dict[str, np.ndarray] = {}
    if captioned[0]:
        earlier = (init.vocabulary, under("words/", init.weights)) if init else ([], {})
        words, vocabulary, history["words"] = learn_words(
            head.eval(), *captioned, training_run, *earlier
        )
    return Checkpoint(
        config=config.model_copy(update={"features": features or config.features}),
        head=recipe.head.__qualname__ if recipe.head else config.head,
        features=features,
        shapes=shapes,
        trained_on=sorted(identities(used) | set(init.trained_on if init else ())),
        scores=bool(scored[0]) or bool(init and init.scores),
        vocabulary=vocabulary,
        history=history,
        key=training_run.key,
        weights=prefixed("head/", to_arrays(head)) | words,
    )


_Lesson = tuple[list[Example], list[Example]]
"""Training and validation videos."""


def _lessons(recipe: Recipe) -> tuple[_Lesson, _Lesson]:
    config, learn = recipe.config, recipe.config.train.learn
    everything = [*recipe.train, *recipe.validation]

    def lesson(label: str) -> _Lesson:
        train, validation = (
            [example for example in examples if getattr(example.entry, label)]
            for examples in (recipe.train, recipe.validation)
        )
        # Every store is validated on, even where only another one marks videos for it.
        share = config.train.validation
        marked = {example.store.path for example in validation}
        for path in dict.fromkeys(e.store.path for e in train if e.store.path not in marked):
            own = [example for example in train if example.store.path == path]
            validation += hold_out(own, [], share, config.seed)[1]
        return hold_out(train, validation, share, config.seed)

    captioned = lesson("has_captions") if learn != "scores" else ([], [])
    if learn in ("captions", "both") and not captioned[0]:
        raise GatcaruError("No training video has captions. Add some, or `prepare --distil vlm`.")
    rated, held = lesson("has_scores")
    if learn == "captions" or (learn == "auto" and captioned[0] and not rated):
        return ([], []), captioned
    # Videos that came for their captions do not sway scores that others have ratings for.
    unrated = [
        e for e in everything if not e.entry.has_scores and not (rated and e.entry.has_captions)
    ]
    if config.head == "linear" and not recipe.head and not rated:
        raise GatcaruError("head=linear needs ratings or highlights. Add --labels to `prepare`.")
    return (rated + (unrated if config.train.reinforce or not rated else []), held), captioned


def _choose_streams(config: Config, shapes: dict[str, list[int]]) -> dict[str, list[int]]:
    names = config.model.streams or sorted(shapes, key=lambda name: (name != "picture", name))
    if missing := [name for name in names if name not in shapes]:
        raise GatcaruError(
            f"No training video has the stream {missing[0]!r}. Choose model.streams from "
            f"{', '.join(shapes)}."
        )
    return {name: shapes[name] for name in names}


def _with_context_streams(
    config: Config, shapes: dict[str, list[int]], train: Sequence[Example], init: Checkpoint | None
) -> Config:
    """Record in the settings which streams get a context, since the videos decide that."""
    named = config.model.context_streams
    for name in named or ():
        if name not in shapes or is_raw(shapes[name]):
            raise GatcaruError(
                f"model.context_streams: the model has no stream of features named {name!r}. "
                "Leave this setting out."
            )
    if init or not named:
        known = named or (context_streams(init.shapes) if init else ())
        named = context_streams(shapes, (example.entry.shapes for example in train), known)
    model = config.model.model_copy(update={"context_streams": named})
    return config.model_copy(update={"model": model})


def _build_head(recipe: Recipe, shapes: dict[str, list[int]]) -> Head:
    torch.manual_seed(recipe.config.seed)
    head = (recipe.head or HEADS[recipe.config.head])(shapes, recipe.config)
    if recipe.init:
        earlier, own = under("head/", recipe.init.weights), head.state_dict()
        if any(name not in own or own[name].shape != earlier[name].shape for name in earlier):
            raise GatcaruError(
                f"{recipe.config.train.init}: is another model than the one configured. "
                "Leave its head and model settings as they are."
            )
        load_arrays(head, earlier, strict=False)
    return head
