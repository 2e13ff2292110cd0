"""Watch and listen to a video; get scored scenes, captions, a short text and a cut.

Names load on first use, so importing this costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gatcaru.config import Config as Config
    from gatcaru.data.manifest import write_manifest as write_manifest
    from gatcaru.errors import GatcaruError as GatcaruError
    from gatcaru.jobs.compare import compare as compare
    from gatcaru.jobs.crossval import crossval as crossval
    from gatcaru.jobs.evaluate import evaluate as evaluate
    from gatcaru.jobs.export_store import export_store as export_store
    from gatcaru.jobs.prepare import prepare as prepare
    from gatcaru.jobs.render import render as render
    from gatcaru.jobs.save import Summary as Summary
    from gatcaru.jobs.summarize import Summarizer as Summarizer
    from gatcaru.jobs.summarize import caption as caption
    from gatcaru.jobs.summarize import summarize as summarize
    from gatcaru.jobs.train import train as train

__version__ = "0.2.0"

_HOMES = {
    "Config": "config",
    "GatcaruError": "errors",
    "Summarizer": "jobs.summarize",
    "Summary": "jobs.save",
    "caption": "jobs.summarize",
    "compare": "jobs.compare",
    "crossval": "jobs.crossval",
    "evaluate": "jobs.evaluate",
    "export_store": "jobs.export_store",
    "prepare": "jobs.prepare",
    "render": "jobs.render",
    "summarize": "jobs.summarize",
    "train": "jobs.train",
    "write_manifest": "data.manifest",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gatcaru' has no attribute {name!r}")
    return getattr(import_module(f"gatcaru.{_HOMES[name]}"), name)
