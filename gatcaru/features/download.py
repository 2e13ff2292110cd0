"""Finding the pretrained models' files and commits, without importing torch if possible."""

from pathlib import Path

from gatcaru.config.features import FeatureConfig
from gatcaru.errors import SetupError
from gatcaru.features import siglip
from gatcaru.hub import fetch, revision_of


def backbone_folder(features: FeatureConfig) -> Path:
    """The backbone's files, at the commit that the settings record."""
    return fetch(_full_name(features.backbone), features.revision(features.backbone))


def pinned(features: FeatureConfig) -> FeatureConfig:
    """The settings with the commit of each model that they use, unless they already say."""
    if features.revisions is not None:
        return features
    commits = {}
    if features.backbone != "pixels":
        commits[features.backbone] = revision_of(_full_name(features.backbone))
    if features.siglip:
        commits[siglip.MODEL] = revision_of(siglip.MODEL)
    if features.speech != "none":
        commits[features.speech] = revision_of(features.speech)
    revisions = tuple(sorted((name, commit) for name, commit in commits.items() if commit))
    return features.model_copy(update={"revisions": revisions})


def _full_name(name: str) -> str:
    """`name` is a Hugging Face name, a local folder, or timm's own, such as `resnet18`."""
    if "/" in name or Path(name).is_dir():
        return name
    import timm

    try:
        settings = timm.get_pretrained_cfg(name)
    except RuntimeError:  # The architecture is known, and its tag is not.
        settings = None
    if not (settings and settings.hf_hub_id):
        raise SetupError(
            f"timm has no pretrained {name!r}. Give a name such as timm/resnet18.a1_in1k."
        )
    return settings.hf_hub_id
