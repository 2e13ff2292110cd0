"""Every setting of `prepare`, `train` and `crossval`, with its default."""

import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    BaseModel,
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

from gatcaru.errors import GatcaruError
from gatcaru.files import read_text

Fraction = Annotated[float, Field(ge=0, lt=1)]
_ANY_CASE = BeforeValidator(lambda value: str(value).lower())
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
    grid: Annotated[int, Field(ge=1, le=64)] = 8
    """A backbone's maps are pooled to at most this side."""
    sound: Literal["maps", "logmel", "none"] = "maps"
    """The shipped sound trunk's maps, log-mel patches to train VGGreNet on, or no sound."""


class ModelConfig(Section):
    """GAT-Bi-CARU. The switches are the ablations."""

    streams: tuple[str, ...] | None = None
    """The streams that any head may use; by default all that the training videos have."""
    width: PositiveInt = 64
    """Size of a node and of each direction's state."""
    heads: PositiveInt = 4
    """Attention heads; must divide `width`."""
    dropout: Fraction = 0.5
    """On the pooled features and before the score."""
    modality_dropout: Fraction = 0.2
    """Chance that a training video loses a stream, so that silent videos can be scored."""
    graph: Literal["complete", "window", "knn", "none"] = "complete"
    """Which steps a step attends to."""
    neighbours: PositiveInt = 8
    """Steps on each side in a `window` graph; nearest steps in a `knn` graph."""
    sam: bool = True
    """Weight maps by spatial attention; otherwise average them."""
    chebyshev: bool = True
    """Feed SAM the Chebyshev map; otherwise the channels' mean."""
    aft: bool = True
    """Gate the messages by dissimilarity."""
    cell: Literal["caru", "gru"] = "caru"
    """The recurrent unit over the steps."""
    skip: bool = True
    """Add the ridge solution to the network's scores."""
    context: bool = True
    """Also use each step's place in the video, and its likeness to the other steps."""
    ridge: PositiveFloat = 60.0
    """Ridge penalty, for streams scaled to a total variance of at most 1."""
    smooth_s: NonNegativeFloat = 2.0
    """Deviation of the Gaussian that smooths the ridge scores over time."""
    vggrenet_width: PositiveInt = 16
    """Channels of a trainable VGGreNet's first stage; the paper's is 64."""
    window_s: PositiveFloat = 660.0
    """Longer videos are trained on and scored in windows of this length."""

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError("model.heads must divide model.width")
        return self


class CaanConfig(Section):
    """CAAN. The first five switches are the ablations of its Tables 4 and 5."""

    fcsn: bool = True
    """Refine the features with the fully convolutional sequence network."""
    attention: bool = True
    """Score through self-attention."""
    query: Literal["appearance", "refined"] = "appearance"
    """What the attention's query is made from."""
    sparsity_loss: bool = True
    """Eq. 9."""
    reconstruction_loss: bool = True
    """Eq. 8."""
    supervised: bool = False
    """Add Eq. 10 for videos with ratings."""
    sparsity: Fraction = 0.3
    """The mean score that Eq. 9 asks for."""
    hidden: PositiveInt = 1024
    """Units of the discriminator's LSTM and of the scorer's first layer."""
    width: PositiveInt = 64
    """Channels of the FCSN's first stage."""
    generator_lr: PositiveFloat = 3e-5
    """Adam's step for the generator."""
    discriminator_lr: PositiveFloat = 1e-5
    """Adam's step for the discriminator."""
    epochs: PositiveInt = 5
    """A fixed count, since stopping on labels would not be unsupervised."""


class WordConfig(Section):
    """The Bi-CARU word decoder and its training."""

    width: Annotated[int, Field(gt=0, multiple_of=2)] = 256
    """Size of a word's embedding and of the decoder's state."""
    dropout: Fraction = 0.4
    """On the features, the embeddings and the output layer."""
    min_count: PositiveInt = 3
    """Rarer words are left out of a vocabulary of over 1,000 words."""
    max_words: PositiveInt = 20
    """Longer captions are cut in training, and none is written."""
    beams: PositiveInt = 15
    """Width of the beam search."""
    epochs: PositiveInt = 30
    """At most this many passes over the captions."""
    patience: PositiveInt = 3
    """Stop after this many epochs without a lower validation loss."""
    batch_size: PositiveInt = 16
    """Scenes in a batch, each with up to five of its captions."""
    lr: PositiveFloat = 2e-3
    """AdamW's step."""
    distinct: NonNegativeFloat = 0.6
    """How much reranking favours a caption that fits this scene better than any scene."""


class TrainConfig(Section):
    """Training of the scores."""

    learn: Literal["auto", "scores", "captions", "both"] = "auto"
    """`auto` learns what the stores have labels for, or scores by REINFORCE if they have none."""
    init: str | None = None
    """A run to fine-tune; `default` is the shipped checkpoint."""
    epochs: PositiveInt = 30
    """At most this many passes over the videos."""
    patience: PositiveInt = 5
    """Stop after this many epochs without a better validation result."""
    validation: Fraction = 0.2
    """Share of the training videos held out where a store marks none for validation."""
    hold_out_test: bool = True
    """Leave the stores' test videos alone. A final model may learn from them too."""
    batch_size: PositiveInt = 1
    """Videos in a batch, for each process."""
    lr: PositiveFloat = 1e-3
    """AdamW's step."""
    weight_decay: NonNegativeFloat = 0.01
    """AdamW's decay."""
    average: Fraction = 0.98
    """Decay of the running average of the weights, which is what is validated and saved."""
    term: Literal["correlation", "ranking", "none"] = "correlation"
    """What is added to the regression loss."""
    regression: NonNegativeFloat = 0.1
    """Weight of the squared error beside that term."""
    reinforce: NonNegativeFloat = 0.1
    """Weight of REINFORCE on videos without labels."""


class Config(Section):
    """All settings."""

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


def differences(one: Section, other: Section) -> str:
    """Such as `size=128, not 224`."""
    theirs = settings(other)
    changed = [f"{k}={v}, not {theirs[k]}" for k, v in settings(one).items() if v != theirs[k]]
    return "; ".join(changed)


def check_captioner(name: str) -> str:
    """Refuse a misspelt captioner, which would otherwise pass for a failed download."""
    if name not in ("vlm", "bicaru", "none") and "/" not in name and not Path(name).is_dir():
        raise GatcaruError(
            f"There is no captioner {name!r}. Use vlm, bicaru, none, or a model's full name."
        )
    return name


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


def _explain(error: ValidationError) -> str:
    fault = error.errors()[0]
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] != "extra_forbidden":
        return f"{key} cannot be {fault['input']!r}. {fault['msg']}."
    if isinstance(fault["input"], dict) and fault["input"]:
        key += f".{next(iter(fault['input']))}"

    def likeness(known: str) -> tuple[float, bool]:
        forms = (known, known.rpartition(".")[2])
        ratio = max(difflib.SequenceMatcher(None, key.lower(), form).ratio() for form in forms)
        return ratio, known.startswith("train.")  # A bare `lr` or `epochs` most likely means these.

    return f"unknown key {key!r}. Did you mean {max(settings(Config()), key=likeness)!r}?"
