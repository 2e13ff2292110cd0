"""Habits of speech: fillers to leave out, and signs that a sentence does not stand alone."""

# ruff: noqa: RUF001

from dataclasses import dataclass

import regex

from gatcaru.text.lexicon import Lexicon
from gatcaru.words import split_words


@dataclass(frozen=True)
class _Habits:
    """One language's habits, each as the alternatives of a regular expression."""

    hesitations: str = "(?!)"
    """Sounds that mean nothing anywhere."""
    openers: str = "(?!)"
    """Words that only link a sentence to the one before."""
    pointers: str = "(?!)"
    """Words that, at a sentence's start, refer to something said before."""
    unfinished: str = "(?!)"
    """Words with which no sentence ends."""
    asides: str = "(?!)"
    """Phrases that mean nothing when commas set them off."""


_HABITS = {
    "en": _Habits(
        "u+[hm]+|erm?|[ae]h+|mm-hmm|uh-huh",
        "(?:so(?! (?:far|much|many|that|long)\\b)|and|but|okay|ok|yeah|oh|alright|all right|anyway"
        "|basically|actually|i mean|now(?! that)|(?:well|right|yes|like|you know|then)(?=,))",
        "it|its|this|that|these|those|they|their|he|she|his|her|which|because|'?cause|or|here|then"
        "|otherwise|therefore|the other|the same",
        "the|an?|and|or|but|of|to|because|if|my|your|our|their|very|than|which|whether|into|from",
        "you know|i mean|like|well|okay|ok|yeah|right|basically|actually|sort of|kind of|you see",
    ),
    "de": _Habits(
        "ä+h+m*|öh+m*",
        "und|aber|okay|naja|(?:also|ja|so|gut|genau|nun)(?=,)",
        "er|dies|diese[rsmn]?|das ist|deshalb|dann|da|dabei|damit|hier|weil|oder",
        "und|oder|dass|weil|der|eine[rmn]|von|für",
    ),
    "es": _Habits(
        "e+h+m*|em+",
        "y|pero|pues|entonces|o sea|(?:bueno|vale|bien)(?=,)",
        "eso|esto|est[ae]|es[ae]|él|ella|ellos|aquí|porque|o",
        "el|la|los|las|una?|y|o|de|que|en|con|para|pero",
        "o sea|bueno|pues|vale",
    ),
    "fr": _Habits(
        "h?eu+h+|bah|ben|hein",
        "et|mais|donc|alors(?! que)|du coup|(?:bon|voilà|enfin)(?=,)",
        "ça|cela|ceci|c'est|cette|ces|elles?|ils|ici|parce|ou",
        "le|la|les|une?|et|ou|de|des|du|que|à|dans|mais",
        "quoi|voilà|en fait|du coup|tu vois",
    ),
    "it": _Habits(
        "e+h+m*",
        "e|ma|allora|quindi|dunque|cioè",
        "quest[oaie]|quell[oaie]|lui|lei|qui|perché",
        "il|la|una?|e|o|di|che|con|per|ma",
    ),
    "nl": _Habits(
        "[eu]+h+m*",
        "en|maar|nou|oké",
        "dit|dat|deze|die|hij|hier|omdat",
        "de|een|en|of|omdat|maar",
    ),
    "pt": _Habits(
        "ahn?|hã|hum|éh",
        "e|mas|então|(?:bom|bem)(?=,)",
        "isso|isto|ess[ae]|est[ae]|el[ae]s?|aqui|porque",
        "o|a|uma|e|ou|de|que|em|com|para|mas",
        "né|tipo",
    ),
    "ru": _Habits(
        "э+(?:-э+)*м*",
        "и|а|но|ну|итак|(?:вот|так|значит)(?=,)",
        "это|этот|эта|эти|он|она|они|здесь|потому",
        "и|или|в|на|что|но|с",
        "ну|вот|как бы|значит|типа",
    ),
    "ja": _Habits(
        "えー+っ?と?|えっと|あのー+|うーん", "(?:で|まあ|はい|あの)(?=、)", "それ|これ|その"
    ),
    "zh": _Habits("嗯+|呃+", "(?:那么|然后|所以|那个|好)(?=[，,])", "这|那|它|他|她"),
}

# A word's edges, which in Chinese and Japanese may lie between any two characters.
_LETTER = r"[[\w'’-]--[\p{Han}\p{Hiragana}\p{Katakana}ー]]"
_START, _END = f"(?<!{_LETTER})", f"(?!{_LETTER})"
_FLAGS = regex.IGNORECASE | regex.VERSION1
_COMMA = "[,，、]"
_REPEAT = regex.compile(rf"{_START}((?:{_LETTER}+ ){{0,3}}{_LETTER}+)(?:,? \1{_END})+", _FLAGS)
_BROKEN_WORD = regex.compile(rf"{_START}(\p{{L}}{{1,7}})(-?) (?=(\1\p{{L}}+))", _FLAGS)
_MEANT_TWICE = {"had", "that", "very", "nous", "vous", "die", "das", "der", "sie", "dat", "je"}


def without_fillers(sentence: str, lexicon: Lexicon) -> str:
    """A spoken sentence without its hesitations, stutters and opening "so" or "and"."""
    habits = _HABITS.get(lexicon.language, _Habits())

    def stutter(found: regex.Match[str]) -> str:
        words = split_words(found[1])
        is_meant = len(words) == 1 and (words[0] in _MEANT_TWICE or lexicon.rarity(words[0]) > 0.5)
        # Repeated numbers and symbols, as in "0 1 0 1" or "x x", are meant too.
        is_symbols = all(word.isdigit() or (len(word) < 2 and word not in "ia") for word in words)
        return found[0] if is_meant or is_symbols or lexicon.language not in _HABITS else found[1]

    def broken(found: regex.Match[str]) -> str:
        is_word = lexicon.frequencies.get(found[1].lower(), 0) > 1e-5
        is_broken = found[2] or (lexicon.language == "en" and found[1].islower() and not is_word)
        return "" if is_broken else found[0]

    # Capitals are matched only at the start, since "ER" and "UM" are names.
    hesitation = rf"{_START}(?!(?-i:\p{{Lu}}{{2}}))(?:{habits.hesitations}|h+m+|(?<!\d )mm+){_END}"
    text = regex.sub(
        rf"(?:{_COMMA} ?)?{hesitation}(?:{_COMMA}|\.\.\.|…)?", " ", sentence, flags=_FLAGS
    )
    text = regex.sub(
        rf", (?:{habits.asides})(?:,|(?=\.$))", "", " ".join(text.split()), flags=_FLAGS
    )
    text = _BROKEN_WORD.sub(broken, _REPEAT.sub(stutter, text))
    text = regex.sub(
        rf"^(?:[\s,.-]*(?:{habits.openers}){_END}{_COMMA}?)*[\s,.-]*(?<!-(?=\d))",
        "",
        text,
        flags=_FLAGS,
    )
    return regex.sub(r" (?=[,.](?:\s|$))|(?<=[?!])\.+", "", text)


def refers_back(sentence: str, lexicon: Lexicon) -> bool:
    """Whether a sentence opens with a word, such as "it", that needs the sentence before."""
    pointers = _HABITS.get(lexicon.language, _Habits()).pointers
    return bool(regex.match(rf"(?:{pointers})(?:{_END}|['’])", sentence, flags=_FLAGS))


def breaks_off(sentence: str, lexicon: Lexicon) -> bool:
    """Whether a sentence stops at a word, such as "the", with which none ends."""
    unfinished = _HABITS.get(lexicon.language, _Habits()).unfinished
    return bool(regex.search(rf" (?:{unfinished})\.?$|\.\.\.$|…$", sentence))
