"""What was asked for and could not be done."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from gatcaru.errors import DownloadError

logger = logging.getLogger(__name__)


@dataclass
class Notices:
    """The messages that one request gathers for its summary. Each is also logged, once."""

    messages: list[str] = field(default_factory=list)
    complete: bool = True
    """False once a model was out of reach, so that words are missing."""

    def add(self, messages: Iterable[str]) -> None:
        """Note messages for the user."""
        for message in messages:
            if message not in self.messages:
                self.messages.append(message)
                logger.warning(message)

    @contextmanager
    def optional(self) -> Iterator[None]:
        """A model or server that is out of reach costs its words, but not the scores or the cut."""
        try:
            yield
        except DownloadError as error:
            self.complete = False
            self.add([f"{error} The scores and the cut are kept."])
