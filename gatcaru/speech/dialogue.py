"""What is said in subtitles, without sound effects, speakers' names, repeats or telemetry."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from gatcaru.times import Cue

_SOUNDS = regex.compile(
    r"\[[^\[\]]*\]|\([^()]*\)|\uff08[^\uff08\uff09]*\uff09|【[^【】]*】"
    r"|(?<!\S)\*\w[^*\n]*\*(?!\S)"
    r"|[♪♫♬🎵🎶]+[^♪♫♬🎵🎶\n]*(?:\n[^♪♫♬🎵🎶\n]+(?=[♪♫♬🎵🎶]))?[♪♫♬🎵🎶]*"
)
_BARE_SOUND = regex.compile(
    r"(?i)\W*(?:(?:\w+ )?(?-i:MUSIC)|music|musik|musique|m[uú]sica|applause|laughter|silence)"
    r"(?: plays| playing| continues)?[^\w?!]*"
)
_CREDIT = regex.compile(
    r"(?i)\W*(?:(?:subtitle[sd]|subs|caption(?:s|ed|ing)|sync(?:ed)?|transcri(?:bed|ption))"
    r"(?: \S+){0,2} by\b.*|(?:downloaded from )?(?:https?://|www\.)\S+)"
)
_TURN = regex.compile(r"^(?:>>+|[-\u2010\u2013\u2014](?!\d))\s*")
_SPEAKER = regex.compile(r"^(\p{Lu}[\w.'-]*(?: [\p{Lu}\d][\w.'-]*){0,3}):(?: |$)")
_NUMBER = regex.compile(r"\d+(?:\.\d+)?")
_READING = regex.compile(r"(?i)[:=] ?[-+]?\d|\d ?(?:km/?h|mph|m/s|bpm|ft|m|°[CF]?)(?!\w)")


def dialogue(cues: Sequence[Cue]) -> list[Cue]:
    """The spoken text of ordered cues, each on one line. Cues without any are left out."""
    texts = [_SOUNDS.sub(" ", cue.text) for cue in cues]
    lines = [[_TURN.sub("", " ".join(line.split())) for line in text.split("\n")] for text in texts]
    names = _speakers(lines)
    said = []
    for cue, own in zip(cues, lines, strict=True):
        own = [
            _SPEAKER.sub(lambda found: "" if found[1] in names else found[0], line) for line in own
        ]
        said.append(replace(cue, text="\n".join(filter(_is_said, own))))
    return _unrolled(list(_without_repeats([cue for cue in said if cue.text])))


def is_telemetry(cues: Sequence[Cue]) -> bool:
    """Whether cues are a camera's readings: numbers in nearly all, and hardly any other change."""
    readings = [c.text for c in cues if len(_NUMBER.findall(c.text)) > 1 or _READING.search(c.text)]
    if not readings or len(readings) < 0.8 * len(cues):
        return False
    tokens = " ".join(readings).split()
    plain = sum(
        bool(regex.fullmatch(r"\p{L}{2,}", token)) and not token.isupper() for token in tokens
    )
    wordings = {regex.sub(r"\P{L}", "", text) for text in readings}
    return len(wordings) <= len(readings) / 3 or (
        plain < 0.2 * len(tokens) and all(map(str.isascii, wordings))
    )


def _is_said(line: str) -> bool:
    return bool(regex.search(r"\w", line)) and not (
        _BARE_SOUND.fullmatch(line) or _CREDIT.fullmatch(line)
    )


def _speakers(lines: Sequence[Sequence[str]]) -> set[str]:
    """Labels in capitals, and all labels where most cues have one, as in a meeting's transcript."""
    labels = Counter(found[1] for own in lines for line in own if (found := _SPEAKER.match(line)))
    mostly = labels.total() > max(1, len(lines) / 2)
    return {label for label in labels if mostly or label.isupper()}


def _without_repeats(cues: Sequence[Cue]) -> Iterator[Cue]:
    """Rolling captions repeat the last lines of the cue before, and ASS repeats a cue in layers."""
    rolling = any("\n" in cue.text for cue in cues) and (
        sum(bool(_shared_lines(a, b)) for a, b in pairwise(cues)) >= 0.4 * len(cues) - 0.5
    )
    for before, cue in zip([None, *cues], cues, strict=False):
        if before == cue:
            continue
        shared = _shared_lines(before, cue) if before and rolling else 0
        if text := " ".join(cue.text.split("\n")[shared:]):
            yield replace(cue, text=text)


def _shared_lines(before: Cue, cue: Cue) -> int:
    old, new = before.text.split("\n"), cue.text.split("\n")
    if cue.start_s > before.end_s + 0.05:
        return 0
    return max((n for n in range(1, min(len(new), 4) + 1) if old[-n:] == new[:n]), default=0)


def _unrolled(cues: list[Cue]) -> list[Cue]:
    """Automatic captions keep each line on screen during the next, though it is no longer said."""
    stays = sum(abs(a.end_s - b.start_s) < 0.05 for a, b in zip(cues, cues[2:], strict=False))
    if stays <= max(0, len(cues) - 2) / 2:
        return cues
    return [
        replace(cue, end_s=after.start_s) if cue.start_s < after.start_s < cue.end_s else cue
        for cue, after in zip(cues, [*cues[1:], cues[-1]], strict=True)
    ]
