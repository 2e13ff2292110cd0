"""Watch and listen to a video; get scored scenes, captions, a short text and a cut.

Names load on first use, so importing this costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gatcaru.captions.captioner import Captioner as Captioner
    from gatcaru.config import Config as Config
    from gatcaru.data.labels import Labels as Labels
    from gatcaru.data.manifest import write_manifest as write_manifest
    from gatcaru.data.store import Store as Store
    from gatcaru.errors import GatcaruError as GatcaruError
    from gatcaru.evaluation.comparison import Difference as Difference
    from gatcaru.evaluation.report import Report as Report
    from gatcaru.jobs.batch import Outcome as Outcome
    from gatcaru.jobs.compare import compare as compare
    from gatcaru.jobs.crossval import crossval as crossval
    from gatcaru.jobs.download import download as download
    from gatcaru.jobs.evaluate import evaluate as evaluate
    from gatcaru.jobs.export_store import export_store as export_store
    from gatcaru.jobs.find import find as find
    from gatcaru.jobs.predict import predict as predict
    from gatcaru.jobs.prepare import Prepared as Prepared
    from gatcaru.jobs.prepare import prepare as prepare
    from gatcaru.jobs.render import render as render
    from gatcaru.jobs.save import Summary as Summary
    from gatcaru.jobs.summarize import caption as caption
    from gatcaru.jobs.summarize import summarize as summarize
    from gatcaru.jobs.summarizer import Summarizer as Summarizer
    from gatcaru.jobs.train import train as train
    from gatcaru.search.hits import Hit as Hit
    from gatcaru.summary import Scene as Scene
    from gatcaru.web.server import review as review

__version__ = "0.3.0"

_HOMES = {
    "Captioner": "captions.captioner",
    "Config": "config",
    "Difference": "evaluation.comparison",
    "GatcaruError": "errors",
    "Hit": "search.hits",
    "Labels": "data.labels",
    "Outcome": "jobs.batch",
    "Prepared": "jobs.prepare",
    "Report": "evaluation.report",
    "Scene": "summary",
    "Store": "data.store",
    "Summarizer": "jobs.summarizer",
    "Summary": "jobs.save",
    "caption": "jobs.summarize",
    "compare": "jobs.compare",
    "crossval": "jobs.crossval",
    "download": "jobs.download",
    "evaluate": "jobs.evaluate",
    "export_store": "jobs.export_store",
    "find": "jobs.find",
    "predict": "jobs.predict",
    "prepare": "jobs.prepare",
    "render": "jobs.render",
    "review": "web.server",
    "summarize": "jobs.summarize",
    "train": "jobs.train",
    "write_manifest": "data.manifest",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gatcaru' has no attribute {name!r}")
    return getattr(import_module(f"gatcaru.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
