"""Speech as timed words, and timed words as sentences."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import regex

from gatcaru.times import Cue

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
"""Matches a character of the scripts that are written without spaces."""

# A word; or, in those scripts, a character. Both come with their punctuation.
_WORD = regex.compile(
    rf" ?[\p{{Ps}}\p{{Pi}}]*(?:(?={UNSPACED})\X(?:ー|(?![\p{{Ps}}\p{{Pi}}])\p{{P}})*"
    rf"|(?:(?!{UNSPACED})\S)+)"
)
_CLOSERS = r"[\p{Pf}\p{Pe}\"'“]*"
_STOP = regex.compile(rf"[\p{{Sentence_Terminal}}…]{_CLOSERS}$")
_TRAILS_OFF = regex.compile(rf"(?:\.\.|…){_CLOSERS}$")
_COMMA = regex.compile(rf"[,;:、\uff0c\uff1b\u060c\u2013\u2014]{_CLOSERS}$")
_TITLE = regex.compile(
    r"\W*(?:(?i:mrs?|ms|dr|prof|st|mt|vs|e\.g|i\.e|cf|approx|z\.b|bzw|sra?|mme))\."
)
_INITIALS = regex.compile(r"\W*(?:\p{L}\.)+|(?i:etc|inc|ltd|jr)\.")
_BEFORE_NUMBER = regex.compile(r"(?i)(?:no|nr|fig|vol|ca)\.")
_EDGES = regex.compile(r"^\W+|\W+$")

# English only. Other languages are split by their punctuation, capitals and pauses.
_LEADS_ON = frozenset(
    "a an the of to for from with at by and or but if because than as my your our their its very "
    "i we they he she i'm we're you're they're it's there's which whose whether into".split()
)
_FOLLOWS_ON = frozenset("of to than which is are was were with from into for as or that".split())
_OPENERS = frozenset(
    "so okay ok now but well alright anyway however next first finally yeah yes let's then and "
    "the this these it it's that's there there's here we you they he she if what how why "
    "when".split()
)
_OVERLAP_S, _SILENCE_S, _LONGEST_PUNCTUATED_S, _LONGEST_S = 0.3, 5.0, 30.0, 15.0
_FEWEST_WORDS, _MOST_WORDS = 3, 120
_CLEAR_BREAK = 0.9


def split_line(line: Cue) -> list[Cue]:
    """Share a line's time among its words by their length. A word keeps its leading space."""
    pieces = _WORD.findall(regex.sub(r"\s+", " ", line.text))
    letter_s = (line.end_s - line.start_s) / max(1, sum(map(len, pieces)))
    words, now_s = [], line.start_s
    for piece in pieces:
        words.append(Cue(round(now_s, 3), round(now_s := now_s + letter_s * len(piece), 3), piece))
    return words


def timed_words(lines: Iterable[Cue]) -> Iterator[Cue]:
    """The words of subtitles' lines. Where lines overlap, each one's words stay together."""
    before = ""
    for line, after in pairwise([*lines, Cue(-1, -1, "")]):
        # A millisecond between two lines tells `sentences` where one ended.
        end_s = (
            line.end_s - 0.001 if line.start_s + 0.001 < line.end_s == after.start_s else line.end_s
        )
        space = "" if regex.search(r"[\u3001-\u301f\uff01-\uff1f]$", before) else " "
        yield from split_line(Cue(line.start_s, end_s, space + (before := line.text.strip())))


def spoken(words: Iterable[Cue]) -> str:
    """Words as running text."""
    return "".join(word.text for word in words).strip()


def sentences(words: Sequence[Cue]) -> list[Cue]:
    """Join timed words into sentences, in time that is linear in their number.

    Punctuation decides where there is any. Elsewhere, pauses, capitals and the words on each side
    do, and a sentence lasts at most 15 seconds.

    Args:
        words: Words with their leading spaces, from Whisper or from `timed_words`.

    Returns:
        The sentences, ordered by their starts. They overlap where two people speak at once.

    Example:
        >>> [line.text for line in sentences(list(timed_words([Cue(0, 3, "Ask Dr. Lee. Go.")])))]
        ['Ask Dr. Lee.', 'Go.']
    """
    found = [
        Cue(own[0].start_s, max(word.end_s for word in own), spoken(own))
        for own in sentence_words(words)
    ]
    return sorted((line for line in found if line.text), key=lambda line: line.start_s)


def sentence_words(words: Sequence[Cue]) -> Iterator[Sequence[Cue]]:
    """The words of each sentence, in the order in which they are given."""
    after_stops = [b.text for a, b in pairwise(words) if _STOP.search(a.text)]
    cased = sum(map(_is_upper, after_stops)) > sum(map(_is_lower, after_stops))
    cased = cased or (len(after_stops) < 3 and any(_is_upper(word.text) for word in words[:1]))
    common = _OPENERS | {_bare(word) for word in words if _is_lower(word.text)}
    first = 0
    for index, word in enumerate(words):
        if index + 1 == len(words) or _surely_ends(word, words[index + 1], cased, common):
            yield from _split_unpunctuated(words[first : index + 1], common)
            first = index + 1


def break_strength(last: Cue, following: Cue) -> float:
    """How well speech divides between two words: below 0 inside a phrase, above 1 at a pause."""
    gap_s = following.start_s - last.end_s
    strength = min(gap_s, 2.0) + 0.2 if gap_s > 0 else 0.0
    if _COMMA.search(last.text) or _STOP.search(last.text):
        strength += -1.0 if _TITLE.fullmatch(last.text.strip()) else 0.6
    elif _bare(last) in _LEADS_ON:
        strength -= 1.5
    if regex.search(rf"{UNSPACED}$", last.text) and following.text.startswith(" "):
        strength += 0.3
    return (
        strength + 0.25 * (_bare(following) in _OPENERS) - 0.3 * (_bare(following) in _FOLLOWS_ON)
    )


def overlaps(last: Cue, following: Cue) -> bool:
    """Whether the following word is another speaker's, who began before the last word ended."""
    return following.start_s < last.end_s - _OVERLAP_S


def _surely_ends(last: Cue, following: Cue, cased: bool, common: frozenset[str]) -> bool:
    text, gap_s = last.text.strip(), following.start_s - last.end_s
    if overlaps(last, following) or gap_s >= _SILENCE_S:
        return True
    if not _STOP.search(text):
        # Whisper sometimes leaves out the stops, but keeps the capitals.
        opens = _opens(following, common)
        return opens and gap_s > 0 and text[-1:].isalnum() and break_strength(last, following) > 0.4
    if _TITLE.fullmatch(text) or (_BEFORE_NUMBER.fullmatch(text) and _bare(following).isdigit()):
        return False
    variable = regex.fullmatch(r"\p{Ll}\.", text) and len(_bare(following)) > 1
    if _INITIALS.fullmatch(text) and text != "I." and not variable:
        return _is_upper(following.text) and _bare(following) in _OPENERS
    if _is_lower(following.text) and (cased or _TRAILS_OFF.search(text)):
        return gap_s >= 1.5
    return True


def _split_unpunctuated(words: Sequence[Cue], common: frozenset[str]) -> Iterator[Sequence[Cue]]:
    """Split what is not one punctuated sentence: at clear breaks, or else at the best in reach."""
    short = (
        words[-1].end_s - words[0].start_s <= _LONGEST_PUNCTUATED_S and len(words) <= _MOST_WORDS
    )
    if short and _STOP.search(words[-1].text):
        yield words
        return
    strengths = [
        0.0,
        *(break_strength(a, b) + _capital(b, common) for a, b in pairwise(words)),
    ]
    first = 0
    for index in range(1, len(words)):
        whole = min(index - first, len(words) - index) >= _FEWEST_WORDS
        goes_on = not whole or _COMMA.search(words[index - 1].text)
        if strengths[index] >= _CLEAR_BREAK + (1.3 if goes_on else 0):
            stop = index
        elif words[index].end_s - words[first].start_s > _LONGEST_S or index - first > _MOST_WORDS:
            latest = min(index, max(first + 1, len(words) - _FEWEST_WORDS))
            earliest = min(latest, first + max(1, (index - first) // 4))
            stop = max(range(latest, earliest - 1, -1), key=strengths.__getitem__)
        else:
            continue
        yield words[first:stop]
        first = stop
    yield words[first:]


def _capital(word: Cue, common: frozenset[str]) -> float:
    """What a word's capital adds to the break before it. A name's says less."""
    return 0.75 if _opens(word, common) else 0.3 * _is_upper(word.text)


def _opens(word: Cue, common: frozenset[str]) -> bool:
    """Whether a word has a capital although it is `common`, and so not a name."""
    stem = _bare(word).partition("'")[0]
    return _is_upper(word.text) and stem in common and stem != "i"


def _bare(word: Cue) -> str:
    return _EDGES.sub("", word.text).lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


def _is_upper(text: str) -> bool:
    return bool(regex.match(r"\W*\p{Lu}", text))


def _is_lower(text: str) -> bool:
    """Not for a name such as iPhone."""
    return bool(regex.match(r"\W*\p{Ll}(?!\p{Lu})", text))
