"""From what a user names, stores and settings, to what a training needs."""

import os
from collections.abc import Iterable, Sequence

from gatcaru.checkpoint import Checkpoint
from gatcaru.config import Config, ConfigSource, differences, load_config
from gatcaru.data.examples import Example, examples_of, identities, shared_features, without
from gatcaru.data.store import Store, StorePath
from gatcaru.errors import GatcaruError
from gatcaru.nn import HEADS


def training_config(
    config: ConfigSource, overrides: Sequence[str]
) -> tuple[Config, Checkpoint | None]:
    """The settings, and the checkpoint to fine-tune, whose model is then the default."""
    settings = load_config(config, overrides)
    if settings.head not in HEADS:
        raise GatcaruError(f"There is no head {settings.head!r}. Use {', '.join(HEADS)}.")
    if settings.train.init is None:
        return settings, None
    init = Checkpoint.load(settings.train.init)
    kept = init.config.model_dump(
        include={"head", "model", "caan", "words"}, exclude={"model": {"balance"}}
    )
    return load_config(config, overrides, base=Config(**kept)), init


def open_stores(paths: StorePath | Sequence[StorePath], settings: Config) -> list[Store]:
    """Refuses feature settings that a store was not prepared with, since they would do nothing."""
    stores = [Store(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    asked = settings.features.model_dump(exclude_unset=True, exclude={"revisions"})
    # An optional stream, such as speech, need only be in one of the stores.
    features = shared_features(example for store in stores for example in examples_of(store))
    if features and (changed := differences(features, features.model_copy(update=asked))):
        path = next(store.path for store in stores if store.features)
        raise GatcaruError(
            f"{path}: was prepared with {changed}. Prepare a new store with this config."
        )
    return stores


def training_videos(
    stores: Iterable[Store], hold_out_test: bool
) -> tuple[list[Example], list[Example]]:
    """The training and the validation videos. A test video of one store trains in no other."""
    parts: dict[str, list[Example]] = {"train": [], "validation": [], "test": []}
    for store in stores:
        for id, split in store.splits().items():
            parts[split] += examples_of(store, [id])
    if hold_out_test:
        tested = identities(parts["test"])
        videos = without(parts["train"], tested), without(parts["validation"], tested)
    else:
        videos = parts["train"] + parts["test"], parts["validation"]
    if not any(videos):
        raise GatcaruError("The stores hold only test videos. Give some the split `train`.")
    return videos
