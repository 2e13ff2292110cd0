"""The table of captioners. Looking one up loads no model and imports no heavy library."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from gatcaru.captions.captioner import Captioner
from gatcaru.captions.request import MODEL, OPENING, QUESTION, VERSION
from gatcaru.chat import ChatClient, is_url
from gatcaru.checkpoint import Checkpoint
from gatcaru.errors import GatcaruError, SetupError
from gatcaru.files import digest, stamp
from gatcaru.hub import REVISIONS


@dataclass(frozen=True)
class CaptionerChoice:
    """What is known about a captioner before it is loaded."""

    name: str
    """Safe to store and to show."""
    reads: Literal["stills", "streams", "nothing"]
    """A pretrained captioner looks at stills. A checkpoint's own decoder reads its streams."""
    key: str | None = None
    """Changes whenever the captions would. None if they must not be cached."""
    load: Callable[[str], Captioner] | None = None
    """Makes a pretrained captioner on the named device."""

    @property
    def pretrained(self) -> bool:
        """Whether it describes any video from its frames, without a checkpoint."""
        return self.reads == "stills"

    def trained_on(self, checkpoint: Checkpoint) -> list[str]:
        """The identities of the videos that trained it, as far as gatcaru knows."""
        return checkpoint.trained_on if self.reads == "streams" else []


def _load_default(device: str) -> Captioner:
    from gatcaru.captions.smolvlm import SmolVlm

    return SmolVlm(device)


def _load_named(name: str, device: str) -> Captioner:
    from gatcaru.captions.image_text import ImageTextModel

    return ImageTextModel(name, device)


def _load_server(client: ChatClient, device: str) -> Captioner:
    from gatcaru.captions.server import ServerCaptioner

    return ServerCaptioner(client)


def _key(name: str) -> str:
    """Changes with the request, the pinned revision, and the weights in a folder."""
    weights = [stamp(path) for path in sorted(Path(name).glob("*.safetensors"))]
    return digest(name, REVISIONS.get(name), weights, QUESTION, OPENING, VERSION)


def _given(captioner: Captioner, device: str) -> Captioner:
    return captioner


_OWN_DECODER = CaptionerChoice("bicaru", "streams", "bicaru")
CAPTIONERS = {
    choice.name: choice
    for choice in (
        CaptionerChoice("vlm", "stills", digest("vlm", _key(MODEL)), _load_default),
        _OWN_DECODER,
        CaptionerChoice("none", "nothing", "none"),
    )
}


def check_captioner(captioner: str | Captioner) -> CaptionerChoice:
    """Look a captioner up. A misspelt name is refused here, and not as a failed download.

    Args:
        captioner: A name in `CAPTIONERS`, the name or folder of an image-text model, the URL of an
            OpenAI-compatible server, or an object with a `describe` method.

    Returns:
        Its name, what it reads, its cache key and how to load it.

    Example:
        >>> check_captioner("vlm").pretrained
        True
    """
    if isinstance(captioner, Captioner) and not isinstance(captioner, type):
        name = str(getattr(captioner, "name", type(captioner).__name__))
        key = getattr(captioner, "key", None)
        key = digest(name, key) if isinstance(key, str) else None
        return CaptionerChoice(name, "stills", key, partial(_given, captioner))
    if not isinstance(captioner, str | Path):
        raise GatcaruError(
            f"{captioner!r} is not a captioner. Pass a name, or an instance of a class that has a "
            "method describe(scenes)."
        )
    name = str(captioner)
    if name in CAPTIONERS:
        return CAPTIONERS[name]
    if is_url(name):
        client = ChatClient(name)
        # Without #MODEL, the server may be running another model than it was the last time.
        key = digest(client.name, QUESTION, VERSION) if "#" in client.name else None
        return CaptionerChoice(client.name, "stills", key, partial(_load_server, client))
    if "/" in name or Path(name).is_dir():
        return CaptionerChoice(name, "stills", _key(name), partial(_load_named, name))
    raise GatcaruError(
        f"There is no captioner {name!r}. "
        f"Use {', '.join(CAPTIONERS)}, a model's full name or a server's URL."
    )


def choose_captioner(
    captioner: str | Captioner | None,
    checkpoint: Checkpoint,
    *,
    own_model: bool = True,
    otherwise: str = "vlm",
) -> CaptionerChoice:
    """The captioner to use beside a checkpoint.

    Args:
        captioner: As for `check_captioner`, or None for the default.
        checkpoint: The model that scores the scenes.
        own_model: Whether the checkpoint's word decoder, if it has one, is the default.
        otherwise: The default in every other case.

    Returns:
        A captioner that can work with this checkpoint.

    Example:
        >>> choose_captioner(None, Checkpoint.load(), own_model=False).name
        'vlm'
    """
    if captioner is None or captioner == "":
        return _OWN_DECODER if own_model and checkpoint.vocabulary else CAPTIONERS[otherwise]
    choice = check_captioner(captioner)
    if choice.reads == "streams" and not checkpoint.vocabulary:
        raise SetupError("The model was not trained on captions. Use --captioner vlm.")
    return choice
