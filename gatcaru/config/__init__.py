"""Every setting of `prepare`, `train` and `crossval`, with its default."""

import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, BeforeValidator, NonNegativeInt, ValidationError

from gatcaru.config.features import FeatureConfig, Precision
from gatcaru.config.model import CaanConfig, ModelConfig
from gatcaru.config.section import Section
from gatcaru.config.training import TrainConfig
from gatcaru.config.words import WordConfig
from gatcaru.errors import GatcaruError, explain
from gatcaru.files import read_text

_ANY_CASE = BeforeValidator(lambda value: str(value).lower())


class Config(Section):
    """All the settings of `prepare`, `train` and `crossval`, in groups."""

    seed: NonNegativeInt = 0
    """Seeds the weights, the order of videos and any split that is made."""
    head: Annotated[str, _ANY_CASE] = "gatcaru"
    """The model that scores the steps: `gatcaru`, `caan` or `linear`."""
    device: str = "auto"
    """`auto` takes CUDA or MPS where present; or any torch device."""
    precision: Precision = "auto"
    """Of the frozen backbone. `auto` takes the fastest that the processor does well."""
    features: FeatureConfig = FeatureConfig()
    model: ModelConfig = ModelConfig()
    caan: CaanConfig = CaanConfig()
    words: WordConfig = WordConfig()
    train: TrainConfig = TrainConfig()

    @classmethod
    def stored(cls, values: Mapping[str, Any]) -> Self:
        """Read a checkpoint's settings. One that it lacks gets the value that it was trained at."""
        caan = {"rescale": False, "supervised_weight": 1.0, "dropout": 0.0, **values["caan"]}
        features = FeatureConfig.stored(values["features"])
        return cls.model_validate({**values, "caan": caan, "features": features})


ConfigSource = Config | Mapping[str, Any] | str | Path | None


def load_config(
    source: ConfigSource = None, overrides: Sequence[str] = (), *, base: Config | None = None
) -> Config:
    """Read and check settings. Later sources replace the values of earlier ones.

    Args:
        source: A YAML file, a mapping or a `Config`.
        overrides: Settings written as `key=value`, which are applied last.
        base: The settings to start from; by default the defaults.

    Returns:
        All the settings. An unknown key or a wrong value raises `GatcaruError`.

    Example:
        >>> load_config({"seed": 1}, ["train.lr=0.01"]).train.lr
        0.01
    """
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
        raise GatcaruError(f"{where}: {explain(error)}{_suggestion(error)}") from None


def settings(section: BaseModel, prefix: str = "") -> dict[str, Any]:
    """Every value of a section under its dotted key."""
    flat: dict[str, Any] = {}
    for name, value in section:
        if isinstance(value, BaseModel):
            flat |= settings(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value
    return flat


def differences(one: Section, other: Section) -> str:
    """The settings in which two sections differ, as text such as `size=128, not 224`."""
    theirs = settings(other)
    changed = [f"{k}={v}, not {theirs[k]}" for k, v in settings(one).items() if v != theirs[k]]
    return "; ".join(changed)


def _read(path: Path) -> Mapping[str, Any]:
    values = _parse(read_text(path), str(path))
    if not isinstance(values, dict | None):
        raise GatcaruError(f"{path}: is not a config. Write lines such as 'seed: 1'.")
    return values or {}


def _parse(text: str, where: str) -> Any:
    try:
        return yaml.safe_load(text.expandtabs(2))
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


def _suggestion(error: ValidationError) -> str:
    """For an unknown key, the setting that was most likely meant."""
    fault = error.errors()[0]
    if fault["type"] != "extra_forbidden":
        return ""
    key = ".".join(map(str, fault["loc"]))
    if isinstance(fault["input"], dict) and fault["input"]:
        key += f".{next(iter(fault['input']))}"

    def likeness(known: str) -> tuple[float, bool]:
        forms = (known, known.rpartition(".")[2])
        ratio = max(difflib.SequenceMatcher(None, key.lower(), form).ratio() for form in forms)
        return ratio, known.startswith("train.")  # A bare `lr` or `epochs` most likely means these.

    return f" Did you mean {max(settings(Config()), key=likeness)!r}?"
