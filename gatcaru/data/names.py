"""Finding the video that a spreadsheet or a split file means."""

import difflib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from gatcaru.data.folders import VIDEO_SUFFIXES


class NameIndex:
    """Matches names in any letter case, with or without folders and the extension.

    `aliases` holds each video's other names by its id, and `paths` its file. A name may have more
    folders than the video's or fewer, but not different ones: `day2/a.mp4` is never `day1/a.mp4`.
    """

    def __init__(
        self, aliases: Mapping[str, Iterable[str]], paths: Mapping[str, str] | None = None
    ) -> None:
        self._ids = set(aliases)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._by_ending: dict[str, set[str]] = defaultdict(set)
        for id, others in aliases.items():
            names = [id, *others, *([paths[id]] if paths and id in paths else [])]
            for name in (form for known in names for form in _forms(known)):
                self._by_name[name].add(id)
                for ending in _endings(name):
                    self._by_ending[ending].add(id)

    def find(self, name: str) -> str | None:
        """The id meant by `name`, or None. Raises ValueError if it could be several."""
        # A spreadsheet puts = or ' before a name that starts with a dash.
        written = [_endings(form) for form in (name, name.lstrip("='"))]
        whole = {endings[0] for endings in written}
        for ending in sorted({*written[0], *written[1]}, key=len, reverse=True):
            if ending in self._ids:
                return ending
            ids = self._by_name.get(_fold(ending))
            if not ids and ending in whole:
                ids = self._by_ending.get(_fold(ending))
            if ids and len(ids) > 1:
                raise ValueError(f"{name!r} could be {' or '.join(sorted(ids)[:3])}")
            if ids:
                return next(iter(ids))
        return None

    def nearest(self, name: str) -> str:
        """The id that is spelt most like `name`."""
        match = difflib.get_close_matches(_fold(name), self._by_ending, n=1, cutoff=0)[0]
        return min(self._by_ending[match])


def _fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("\\", "/").split())


def _forms(name: str) -> Iterator[str]:
    """A name with and without its video extension."""
    yield (folded := _fold(name))
    if (suffix := PurePosixPath(folded).suffix) in VIDEO_SUFFIXES:
        yield folded.removesuffix(suffix)


def _endings(name: str) -> list[str]:
    """A name, then the same without its first folder, and so on."""
    parts = name.replace("\\", "/").split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
