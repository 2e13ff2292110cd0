"""Finding the video that a spreadsheet or a split file means."""

import difflib
import unicodedata
from collections.abc import Iterable, Mapping

from gatcaru.data.items import names_of


def _fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class NameIndex:
    """Matches names in any letter case, with or without folders and the extension."""

    def __init__(self, aliases: Mapping[str, Iterable[str]]) -> None:
        self._ids = set(aliases)
        self._by_name: dict[str, set[str]] = {}
        for id, others in aliases.items():
            for name in names_of(id, others):
                self._by_name.setdefault(_fold(name), set()).add(id)

    def find(self, name: str) -> str | None:
        """The id meant by `name`, or None. Raises ValueError if it could be several."""
        # A spreadsheet puts = or ' before a name that starts with a dash.
        for form in (name, name.lstrip("='")):
            parts = form.replace("\\", "/").split("/")
            for tail in ("/".join(parts[start:]) for start in range(len(parts))):
                if tail in self._ids:
                    return tail
                ids = self._by_name.get(_fold(tail), set())
                if len(ids) > 1:
                    raise ValueError(f"{name!r} could be {' or '.join(sorted(ids)[:3])}")
                if ids:
                    return next(iter(ids))
        return None

    def nearest(self, name: str) -> str:
        """The id that is spelt most like `name`."""
        match = difflib.get_close_matches(_fold(name), self._by_name, n=1, cutoff=0)[0]
        return min(self._by_name[match])
