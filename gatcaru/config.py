"""Every setting of `prepare`, `train` and `crossval`, with its default."""

import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from gatcaru.errors import GatcaruError

Fraction = Annotated[float, Field(ge=0, lt=1)]
Precision = Literal["auto", "fp32", "half", "int8"]


class Section(BaseModel):
    """A frozen group of settings that refuses unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


class FeatureConfig(Section):
    """How a video becomes streams. A store and a checkpoint both record this."""

    step_s: Annotated[float, Field(ge=0.04, le=60)] = 2.0
    """Seconds between steps."""
    backbone: str = "timm/vgg16.tv_in1k"
    """A timm or transformers image model, or `pixels` to train VGGreNet on the frames."""
    size: Annotated[int, Field(ge=16, le=1024)] = 128
    """Frames are squashed to a square with this side."""
    sound: Literal["maps", "logmel", "none"] = "maps"
    """The shipped sound trunk's maps, log-mel patches to train VGGreNet on, or no sound."""


class Config(Section):
    """All settings."""

    seed: NonNegativeInt = 0
    """Seeds the weights, the order of videos and any split that is made."""
    device: str = "auto"
    """`auto` takes CUDA or MPS where present; or any torch device."""
    precision: Precision = "auto"
    """Of the frozen backbone. `auto` takes the fastest that the processor does well."""
    features: FeatureConfig = FeatureConfig()


ConfigSource = Config | Mapping[str, Any] | str | Path | None


def load_config(
    source: ConfigSource = None, overrides: Sequence[str] = (), *, base: Config | None = None
) -> Config:
    """Lay a YAML file or a mapping, then `key=value` words, over `base` or the defaults."""
    where = str(source) if isinstance(source, str | Path) else "config"
    values = (base or Config()).model_dump(exclude_unset=True)
    if isinstance(source, Config):
        source = source.model_dump(exclude_unset=True)
    elif isinstance(source, str | Path):
        source = _read(Path(source))
    _merge(values, source or {})
    for word in overrides:
        key, equals, text = word.partition("=")
        if not equals:
            raise GatcaruError(f"{word!r} is not a setting. Write it as key=value, such as seed=1.")
        _merge(values, {key.strip(): _parse(text, word)})
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        raise GatcaruError(f"{where}: {_explain(error)}") from None


def settings(section: BaseModel, prefix: str = "") -> dict[str, Any]:
    """Every value of a section under its dotted key."""
    flat: dict[str, Any] = {}
    for name, value in section:
        if isinstance(value, BaseModel):
            flat |= settings(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value
    return flat


def _read(path: Path) -> Mapping[str, Any]:
    try:
        values = _parse(path.read_bytes(), str(path))
    except OSError as error:
        raise GatcaruError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    if not isinstance(values, dict | None):
        raise GatcaruError(f"{path}: is not a config. Write lines such as 'seed: 1'.")
    return values or {}


def _parse(text: str | bytes, where: str) -> Any:
    try:
        return yaml.safe_load(text)
    except (yaml.YAMLError, ValueError) as error:
        raise GatcaruError(f"{where}: is not valid YAML: {' '.join(str(error).split())}") from None


def _merge(values: dict[str, Any], changes: Mapping[Any, Any]) -> None:
    for key, value in changes.items():
        name, dot, rest = str(key).partition(".")
        nested = {rest: value} if dot else value
        if isinstance(nested, Mapping):
            if not isinstance(values.get(name), dict):
                values[name] = {}
            _merge(values[name], nested)
        else:
            values[name] = value


def _explain(error: ValidationError) -> str:
    fault = error.errors()[0]
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] != "extra_forbidden":
        return f"{key} cannot be {fault['input']!r}. {fault['msg']}."
    if isinstance(fault["input"], dict) and fault["input"]:
        key += f".{next(iter(fault['input']))}"

    def likeness(known: str) -> float:
        forms = (known, known.rpartition(".")[2])
        return max(difflib.SequenceMatcher(None, key.lower(), form).ratio() for form in forms)

    return f"unknown key {key!r}. Did you mean {max(settings(Config()), key=likeness)!r}?"
