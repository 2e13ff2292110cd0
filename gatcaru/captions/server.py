"""Captions from a vision model on an OpenAI-compatible server."""

import base64
import io
from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image

from gatcaru.captions.captioner import Stills
from gatcaru.captions.request import QUESTION
from gatcaru.captions.tidy import tidy
from gatcaru.captions.views import describe_views
from gatcaru.chat import ChatClient

_MAX_TOKENS = 80  # Its answer cannot be begun for it, so it may start with a preamble.


class ServerCaptioner:
    """A captioner that sends each still to a chat server, as a JPEG."""

    def __init__(self, client: ChatClient) -> None:
        self._client = client

    def describe(self, scenes: Iterable[Stills]) -> Iterator[str]:
        """One sentence for each scene, as soon as it is written."""
        return describe_views(scenes, lambda pictures: [*map(self._caption, pictures)], 1)

    def _caption(self, picture: np.ndarray) -> str:
        Image.fromarray(picture).save(file := io.BytesIO(), "JPEG", quality=90)
        url = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
        content = [
            {"type": "image_url", "image_url": {"url": url}},
            {"type": "text", "text": QUESTION},
        ]
        reply = self._client.ask([{"role": "user", "content": content}], max_tokens=_MAX_TOKENS)
        return tidy(reply.text, finished=reply.finished)
