"""Finding a backbone's files, without importing torch where the name is a full one."""

from pathlib import Path

from gatcaru.errors import SetupError
from gatcaru.hub import fetch


def backbone_folder(name: str) -> Path:
    """`name` is a Hugging Face name, a local folder, or timm's own, such as `resnet18`."""
    if "/" in name or Path(name).is_dir():
        return fetch(name)
    import timm

    try:
        settings = timm.get_pretrained_cfg(name)
    except RuntimeError:  # The architecture is known, and its tag is not.
        settings = None
    if not (settings and settings.hf_hub_id):
        raise SetupError(
            f"timm has no pretrained {name!r}. Give a name such as timm/resnet18.a1_in1k."
        )
    return fetch(settings.hf_hub_id)
