"""Slow work that runs beside the requests, while the page asks how far it is."""

from collections.abc import Callable
from threading import Thread
from typing import Any, Literal
from uuid import uuid4

from gatcaru.errors import failure
from gatcaru.progress import Progress

Kind = Literal["save", "choose", "search", "caption"]


class _Cancelled(BaseException):
    """Unwinds a task. Like Ctrl-C, it passes the handlers that let a batch go on."""


class Task:
    """A piece of work on its own thread, which starts at once."""

    def __init__(self, kind: Kind, work: Callable[[Progress], object]) -> None:
        self.id, self.kind = uuid4().hex, kind
        self.running, self.cancelled = True, False
        self._stage = "Starting"
        self._share: float | None = None
        self._outcome: dict[str, object] = {}
        Thread(target=self._run, args=[work], daemon=True).start()

    def status(self) -> dict[str, Any]:
        """Its progress and, once it has ended, its `result` or its `error`."""
        return {
            "id": self.id,
            "kind": self.kind,
            "running": self.running,
            "stage": self._stage,
            "share": self._share,
            **self._outcome,
        }

    def _report(self, stage: str, done: float, total: float | None) -> None:
        if self.cancelled:
            raise _Cancelled
        self._stage, self._share = stage, min(1.0, done / total) if total else None

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            self._outcome = {"result": work(self._report)}
        except _Cancelled:
            self._outcome = {"error": "It was stopped, and nothing was changed."}
        except Exception as error:
            self._outcome = {"error": failure(None, error)}
        finally:
            self.running = False
