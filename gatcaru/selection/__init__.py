"""Choosing the clips of a cut. These are pure functions, which run no model."""

from gatcaru.selection.footage import Footage
from gatcaru.selection.length import Length
from gatcaru.selection.request import Request, select
from gatcaru.selection.scenes import scene_spans

__all__ = ["Footage", "Length", "Request", "scene_spans", "select"]
