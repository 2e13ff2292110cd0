"""A figure of a model's scores against the labels, with a panel for each video."""

import math
import warnings
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from gatcaru.data.store import Store
from gatcaru.errors import GatcaruError
from gatcaru.evaluation.evaluator import Evaluator
from gatcaru.files import atomic

FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")

_SCORES, _LABELS = "#0b5cad", "#f3c583"
_PANEL_WIDTH, _PANEL_HEIGHT, _LEGEND_HEIGHT = 7.0, 1.6, 0.45  # In inches.
_MAX_PIXELS = 100e6


def plot_format(path: Path) -> str:
    """The image format that the file's name asks for."""
    if (name := path.suffix.lower().lstrip(".")) not in FORMATS:
        raise GatcaruError(f"{path}: is not an image's name. End it in .png, .svg, .pdf or .jpg.")
    return name


def save_plot(figure: Figure, path: Path) -> None:
    """Write the figure, at a lower resolution if it has very many panels."""
    dpi = min(100, math.sqrt(_MAX_PIXELS / figure.get_size_inches().prod()))
    with atomic(path) as partial, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A name in another script.
        figure.savefig(partial, format=plot_format(path), dpi=dpi)


def plot_scores(
    store: Store, scores: Mapping[str, np.ndarray], trained_on: Collection[str]
) -> Figure:
    """Draw each video's scores over its labels. `trained_on` holds a checkpoint's identities."""
    columns = max(1, round(math.sqrt(len(scores) / 8)))
    rows = math.ceil(len(scores) / columns)
    width, height = columns * _PANEL_WIDTH, rows * _PANEL_HEIGHT + _LEGEND_HEIGHT
    figure, splits, seen = Figure((width, height)), store.splits(), set(trained_on)
    for index, (id, values) in enumerate(scores.items()):
        # Panels are placed by hand, since a layout engine takes minutes for hundreds of them.
        row, column = divmod(index, columns)
        left, bottom = column * _PANEL_WIDTH + 0.45, (rows - row - 1) * _PANEL_HEIGHT + 0.3
        size = (_PANEL_WIDTH - 0.7) / width, (_PANEL_HEIGHT - 0.6) / height
        axes = figure.add_axes((left / width, bottom / height, *size))
        notes = [splits[id], *_draw(axes, Evaluator(store.labels(id), store.edges_s(id)), values)]
        if not seen.isdisjoint(store.entries[id].identities):
            notes.append("used in training")
        name = id if len(id) <= 45 else f"...{id[-42:]}"
        title = f"{name} ({', '.join(notes)})"
        axes.set_title(title, fontsize=9, loc="left", y=1, parse_math=False)
    keys = [
        Patch(color=_SCORES, label="The model's scores"),
        Patch(color=_LABELS, label="The labels, scaled to the same range"),
    ]
    figure.legend(handles=keys, loc="upper center", ncols=2, frameon=False)
    return figure


def _draw(axes: Axes, evaluator: Evaluator, scores: np.ndarray) -> list[str]:
    """Draw one video, and return what its title should say of the labels."""
    edges_s, target = evaluator.edges_s, evaluator.target
    notes = ["no labels"] if target is None else []
    if target is not None and np.ptp(target) > 1e-9:
        axes.stairs((target - target.min()) / np.ptp(target), edges_s, fill=True, color=_LABELS)
        if (tau := evaluator.tau(scores)) is not None:
            notes.append(f"tau {tau:.2f}")
    axes.stairs(scores, edges_s, baseline=None, color=_SCORES, linewidth=1.2)
    axes.set(xlim=(0, edges_s[-1]), ylim=(-0.03, 1.03), yticks=[0, 1])
    axes.xaxis.set_major_formatter("{x:g} s")
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    return notes
