"""Bringing a whole store up to date: its settings, its videos and their splits."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress

from gatcaru.config import Config, ConfigSource, differences, load_config
from gatcaru.data.entry import Entry, entry_of
from gatcaru.data.items import Item, Split
from gatcaru.data.splits import make_splits
from gatcaru.data.store import Store
from gatcaru.errors import DamagedError, GatcaruError
from gatcaru.files import sweep
from gatcaru.preparation.video import Outcome
from gatcaru.progress import Progress

logger = logging.getLogger(__name__)


def readable_entries(store: Store) -> list[Entry]:
    """The entries of the store's files that are not damaged, in the order of their ids."""
    entries = []
    for file in store.files():
        with suppress(DamagedError):
            entries.append(entry_of(file))
    return sorted(entries, key=lambda entry: entry.id)


def store_settings(
    store: Store, stored: Sequence[Entry], config: ConfigSource, overrides: Sequence[str]
) -> Config:
    """The settings to prepare with. A store keeps the feature settings that it began with."""
    features = next((entry.features for entry in stored if entry.features), None)
    settings = load_config(config, overrides, base=Config(features=features) if features else None)
    if features and features != settings.features:
        raise GatcaruError(
            f"{store.path}: was prepared with {differences(features, settings.features)}. "
            "Name a new store for other settings."
        )
    return settings


def keep_implied_splits(store: Store, stored: Iterable[Entry]) -> None:
    """Record that the unlabelled videos of a format 1 store train, before labels can move them."""
    saved = store.saved_splits()
    implied: dict[str, Split] = {
        entry.id: "train"
        for entry in stored
        if entry.from_sheet is None and not (entry.split or entry.is_labelled or entry.id in saved)
    }
    if implied:
        store.save_splits(saved | implied)


def collect(outcomes: Iterable[Outcome], total: int, progress: Progress) -> list[Outcome]:
    """Wait for the videos' outcomes, and log their warnings as they arrive."""
    finished: list[Outcome] = []
    progress("Preparing", 0, total)
    for outcome in outcomes:
        finished.append(outcome)
        progress("Preparing", len(finished), total)
        for note in outcome.notes if outcome.status != "failed" else ():
            logger.warning("%s", note)
    return finished


def finish_store(store: Store, items: Iterable[Item], seed: int) -> None:
    """Give each new video a split, and clear away what killed runs left."""
    if not (entries := readable_entries(store)):
        return
    sweep(store.path / "videos")
    saved = store.saved_splits()
    if (splits := make_splits(entries, saved, seed)) != saved:
        store.save_splits(splits)
    if others := sorted({entry.id for entry in entries} - {item.id for item in items}):
        logger.warning(
            "%s also holds %d other videos, such as %s.", store.path, len(others), others[0]
        )
