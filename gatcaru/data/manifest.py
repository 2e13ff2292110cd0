"""JSONL manifests: a line for each video, with paths relative to the manifest."""

import difflib
import json
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from gatcaru.config.section import Section
from gatcaru.data.items import Item, Split, check_numbers
from gatcaru.data.labels import PICK_EVERY, Benchmark, Caption, Highlight, Labels, Measure, Ratings
from gatcaru.errors import GatcaruError, explain
from gatcaru.files import atomic, read_text, reading, write_text
from gatcaru.streams import Streams
from gatcaru.times import parse_seconds

_SPLITS = {
    "val": "validation",
    "valid": "validation",
    "validate": "validation",
    "dev": "validation",
}

Seconds = Annotated[
    NonNegativeFloat, BeforeValidator(lambda v: parse_seconds(v) if isinstance(v, str) else v)
]
SplitName = Annotated[Split, BeforeValidator(lambda v: _SPLITS.get(str(v).lower(), str(v).lower()))]
Name = Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]


class _Array(Section):
    path: Name
    step_s: Annotated[float, Field(ge=1e-4, le=86400)]


class _Caption(Section):
    text: Name
    start_s: Seconds | None = None
    end_s: Seconds | None = None
    model_labelled: bool = False


class _Benchmark(Section):
    n_frames: Annotated[PositiveInt, Field(le=10**8)]
    fps: PositiveFloat
    change_points: list[tuple[NonNegativeInt, NonNegativeInt]] | None = None
    user_summary: Name | None = None
    reduce: Literal["mean", "max"] = "mean"


class _Row(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Name
    video: Name | None = None
    transcript: Name | None = None
    title: Annotated[str, Field(max_length=1000)] | None = None
    duration_s: Annotated[Seconds, Field(gt=0, le=86400)] | None = None
    features: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], _Array] = {}  # noqa: RUF012
    split: SplitName | None = None
    dataset: Name | None = None
    aliases: tuple[Name, ...] = ()
    ratings: _Array | None = None
    highlights: list[Annotated[list[Seconds], Field(min_length=2, max_length=3)]] | None = None
    captions: tuple[
        Annotated[_Caption, BeforeValidator(lambda v: {"text": v} if isinstance(v, str) else v)],
        ...,
    ] = ()
    benchmark: _Benchmark | None = None
    measure: Measure | None = None
    domain: Name | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.video or self.features or self.transcript):
            raise ValueError("a row needs 'video', 'features' or 'transcript'")
        if self.duration_s and (self.video or self.features):
            raise ValueError("'duration_s' is only for a row without 'video' and 'features'")
        if self.measure and self.highlights is None:
            raise ValueError("'measure' needs 'highlights'")
        ranges = [(c.start_s or 0, c.end_s) for c in self.captions if c.end_s is not None]
        if any(end < start for start, end, *_ in [*ranges, *(self.highlights or ())]):
            raise ValueError("a range ends before it starts")
        return self


def read_manifest(path: Path) -> list[Item]:
    """The manifest's videos. An error names the line."""
    items: dict[str, Item] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        try:
            row = _Row.model_validate_json(line)
        except ValidationError as error:
            raise GatcaruError(f"{where}: {explain(error)} {_remedy(error)}") from None
        if row.id in items:
            raise GatcaruError(f"{where}: the id {row.id!r} is used twice. Give each row its own.")
        folder = path.absolute().parent
        items[row.id] = Item(
            id=row.id,
            video=folder / row.video if row.video else None,
            features=partial(_features, row, folder) if row.features else None,
            feature_files=tuple(folder / array.path for array in row.features.values()),
            feature_key=repr([(name, array.step_s) for name, array in row.features.items()]),
            labels=partial(_labels, row, folder, where),
            split=row.split,
            dataset=row.dataset,
            aliases=row.aliases,
            transcript=folder / row.transcript if row.transcript else None,
            title=" ".join((row.title or "").split()) or None,
            duration_s=row.duration_s,
        )
    if not items:
        raise GatcaruError(f"{path}: lists no videos. Write a JSON object on each line.")
    return list(items.values())


def write_manifest(path: str | Path, rows: Iterable[Mapping[str, Any]]) -> Path:
    """Write a manifest for `prepare`.

    Args:
        path: The `.jsonl` file to write.
        rows: One dictionary for each video, with a manifest's keys. A `Path` is made absolute.
            A NumPy array may stand for a file's path, and is then saved beside the manifest.

    Returns:
        The manifest's path.

    Example:
        >>> row = {"id": "a", "video": Path("a.mp4"), "highlights": [[12.0, 19.5]]}
        >>> gatcaru.prepare(gatcaru.write_manifest("mine.jsonl", [row]), "stores/mine")
    """
    path = Path(path)
    count = 0

    def encode(value: Path | np.ndarray) -> str:
        nonlocal count
        if isinstance(value, Path):
            return str(value.absolute())
        count += 1
        file = path.with_name(f"{path.stem}-arrays") / f"{count}.npy"
        # An unchanged file keeps its date, and `prepare` then has nothing to do.
        if not (file.exists() and np.array_equal(np.load(file), value)):
            with atomic(file) as partial_file, partial_file.open("wb") as output:
                np.save(output, value)
        return file.relative_to(path.parent).as_posix()

    write_text(path, "".join(json.dumps(row, default=encode) + "\n" for row in rows))
    return path


def _remedy(error: ValidationError) -> str:
    unknown = [fault["loc"][-1] for fault in error.errors() if fault["type"] == "extra_forbidden"]
    if not unknown:
        return "A manifest has one JSON object on each line."
    known = [name for part in (_Row, _Array, _Caption, _Benchmark) for name in part.model_fields]
    nearest = difflib.get_close_matches(str(unknown[0]).lower(), known, 1)
    return f"Did you mean {nearest[0]!r}?" if nearest else "Remove it."


def _load(path: Path, dimensions: tuple[int, ...]) -> np.ndarray:
    with reading(path):
        try:
            array = np.array(np.lib.format.open_memmap(path, "r"))
        except (ValueError, EOFError) as error:
            raise GatcaruError(
                f"{path}: is not a whole .npy file. Save it with numpy.save."
            ) from error
    return check_numbers(array, str(path), dimensions)


def _features(row: _Row, folder: Path) -> dict[str, Streams]:
    features = {}
    for name, array in row.features.items():
        values = _load(folder / array.path, (1, 2, 4))
        edges_s = np.arange(len(values) + 1) * array.step_s
        features[name] = Streams(edges_s, {name: values[:, None] if values.ndim == 1 else values})
    return features


def _labels(row: _Row, folder: Path, where: str) -> Labels:
    ratings = benchmark = highlights = None
    if row.ratings:
        values = np.atleast_2d(_load(folder / row.ratings.path, (1, 2)))
        ratings = Ratings(values, np.arange(values.shape[1] + 1) * row.ratings.step_s)
    if row.highlights is not None:
        highlights = tuple(Highlight(m[0], m[1], (*m, 1.0)[2], where) for m in row.highlights)
    if extra := row.benchmark:
        arrays = {"picks": np.arange(0, extra.n_frames, PICK_EVERY)}
        if extra.change_points:
            arrays["change_points"] = np.array(extra.change_points)
        if extra.user_summary:
            chosen = np.atleast_2d(_load(folder / extra.user_summary, (1, 2))) > 0
            arrays["user_summary"] = chosen.astype(np.uint8)
        benchmark = Benchmark(extra.n_frames, extra.fps, extra.reduce, arrays)
    captions = tuple(Caption(**caption.model_dump(), origin=where) for caption in row.captions)
    return Labels(ratings, highlights, captions, benchmark, row.measure, row.domain)
