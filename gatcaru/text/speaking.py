"""A spoken sentence's fillers, and the signs that it stands alone or opens a topic."""

# ruff: noqa: RUF001

from collections.abc import Sequence
from itertools import pairwise

import regex

from gatcaru.text.habits import HABITS, Habits
from gatcaru.text.lexicon import Lexicon
from gatcaru.words import split_words

# A word's edges, which in Chinese and Japanese may lie between any two characters.
_LETTER = r"(?:[^\W\p{Han}\p{Hiragana}\p{Katakana}ー]|['’-])"
_START, _END = f"(?<!{_LETTER})", f"(?!{_LETTER})"
# Not VERSION1: with its full case folding, each ß or İ in a word doubles the backtracking.
_FLAGS = regex.IGNORECASE
_COMMA = "[,，、]"
_REPEAT = regex.compile(rf"{_START}((?:{_LETTER}+ ){{0,3}}{_LETTER}+)(?:,? \1{_END})+", _FLAGS)
_BROKEN_WORD = regex.compile(rf"{_START}(\p{{L}}{{1,10}})(-?) (?=(\1\p{{L}}+))", _FLAGS)
_SYMBOL = regex.compile(r"\d+|[^ai]|zero|one|two|three|four|five|six|seven|eight|nine")
_STUMBLE = regex.compile(
    r"(?<![\w'’.-])(?:[b-df-hj-mo-w]|th|wh|sh|ch|st|yo)(?= )|\. \p{Ll}"
    r"|(?<=[\p{Ll},] )(?:And|But|So|Okay|Just|The|We|It|That|You|Are|Well|Yeah|What|Is|Do|If)\b"
)
_MAIN_CLAUSE = regex.compile(
    r"(?:u[hm],? )*(?:(?:so|but),? |and,? (?:u[hm],? )*(?:I|we|you|they|it|there|this|then)\b)"
)
_MEANT_TWICE = {"had", "that", "very", "nous", "vous", "die", "das", "der", "sie", "dat", "je"}


def without_fillers(sentence: str, lexicon: Lexicon) -> str:
    """A spoken sentence without its hesitations, stutters and opening "so" or "and"."""
    habits = HABITS.get(lexicon.language, Habits())
    # "ER" and "UM" are names, and "5 mm" is a length.
    hesitation = rf"(?!(?-i:\p{{Lu}}{{2}}))(?:{habits.hesitations}|h+m+|(?<!\d )mm+)"
    for needless in (
        rf"(?:{_COMMA} ?)?{_START}{hesitation}{_END}(?:{_COMMA}|\.\.\.|…)?",
        rf", (?:{habits.asides})(?:,|(?=\.$))",
        rf" (?:{habits.padding}){_END},?",
    ):
        sentence = " ".join(regex.sub(needless, " ", sentence, flags=_FLAGS).split())
    if lexicon.language in HABITS:  # Many other languages repeat a word for its plural.
        sentence = _without_stutters(sentence, lexicon)
    if lexicon.language == "en":
        sentence = regex.sub(r"\bwanna\b", "want to", regex.sub(r"\bgonna\b", "going to", sentence))
    opening = rf"^(?:[ ,.]*(?:- |(?:{habits.openers}){_END}{_COMMA}?))*(?:[ ,]|\.(?!\d))*"
    sentence = regex.sub(opening, "", sentence, flags=_FLAGS)
    return regex.sub(r" (?=[,.](?: |$))|(?<=[?!])\.+", "", sentence)


def _without_stutters(sentence: str, lexicon: Lexicon) -> str:
    def said_once(found: regex.Match[str]) -> str:
        words = split_words(found[1])
        is_meant = len(words) == 1 and (words[0] in _MEANT_TWICE or lexicon.rarity(words[0]) > 0.5)
        # Repeated numbers and symbols, as in "0 1 0 1" or "x x", are meant too.
        is_symbols = all(_SYMBOL.fullmatch(word) for word in words)
        return found[0] if is_meant or is_symbols else found[1]

    def unless_broken(found: regex.Match[str]) -> str:
        start, dash = found[1].lower(), found[2]
        # A lone letter may be a symbol, as in "n numbers".
        is_word = lexicon.rarity(start) < (0.6 if len(start) < 4 else 0.9)
        is_name = found[1].isupper() and found.start() > 0
        return "" if dash or not (is_word or is_name or lexicon.language != "en") else found[0]

    return _REPEAT.sub(said_once, _BROKEN_WORD.sub(unless_broken, sentence))


def chatter(sentence: str, lexicon: Lexicon) -> int:
    """How many of a sentence's words are those of someone who is thinking aloud."""
    words = HABITS.get(lexicon.language, Habits()).chatter
    return len(regex.findall(rf"{_START}(?:{words}){_END}", sentence, flags=_FLAGS))


def stumbles(sentence: str, lexicon: Lexicon) -> int:
    """How often an English sentence breaks off a word, or runs on into the next sentence."""
    return len(_STUMBLE.findall(sentence)) if lexicon.language == "en" else 0


def refers_back(sentence: str, lexicon: Lexicon) -> bool:
    """Whether a sentence opens with a word, such as "it", that needs the sentence before."""
    pointers = HABITS.get(lexicon.language, Habits()).pointers
    return bool(regex.match(rf"(?:{pointers})(?:{_END}|['’])", sentence, flags=_FLAGS))


def starts_clause(part: str, lexicon: Lexicon) -> bool:
    """Whether a part of an English sentence starts a main clause, as "and we need" does."""
    return lexicon.language == "en" and bool(_MAIN_CLAUSE.match(part))


def breaks_off(sentence: str, lexicon: Lexicon) -> bool:
    """Whether a sentence stops at a word, such as "the", with which none ends."""
    unfinished = HABITS.get(lexicon.language, Habits()).unfinished
    return bool(regex.search(rf" (?:{unfinished})\.?$|\.\.\.$|…$", sentence))


def signposting(sentences: Sequence[str], language: str) -> list[float]:
    """How strongly each sentence opens a topic: 1 for "let's move on", and a little for "okay"."""
    habits = HABITS.get(language, Habits())
    signposts, thanks, turns = (
        regex.compile(rf"{_START}(?:{phrases}){_END}", _FLAGS)
        for phrases in (habits.signposts, habits.thanks, habits.turns)
    )
    return [
        bool(signposts.search(text) or thanks.search(before)) + 0.15 * bool(turns.match(text))
        for before, text in pairwise(["", *sentences])
    ]
