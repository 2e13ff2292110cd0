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
    padding: str = "(?!)"
    """Phrases that mean nothing even without commas."""
    chatter: str = "(?!)"
    """Words of someone who is thinking aloud, or pointing at something."""


_HABITS = {
    "en": _Habits(
        "u+[hm]+|erm?|[ae]h+|mm-hmm|uh-huh",
        "(?:so(?! (?:far|much|many|that|long)\\b)|and|but|okay|ok|yeah|oh|alright|all right|anyway"
        "|basically|actually|i mean|'kay|again|now(?! that)|(?:right|yes|no|like|then)(?=,)"
        "|well(?=,| (?:i|we|you|it|the|this|these|that|they|one|if|basically)\\b))",
        "it|its|this|that|these|those|they|their|he|she|his|her|which|because|'?cause|or|here|then"
        "|otherwise|therefore|the other|the same",
        "the|an?|and|or|but|of|to|because|if|my|your|our|their|very|than|which|whether|into|from",
        "you know|i mean|like|well|okay|ok|yeah|right|basically|actually|sort of|kind of|you see",
        "(?<!\\b(?:an?|the|this|that|what|which|some|any|every|one|same|other|different|new|"
        "\\w+(?:al|ar|ic|ive|'s)|certain|right|wrong|no) )(?:sort of|kind of|kinda|sorta)(?! things?)"
        "|(?<!\\b(?:do|did|n't|don't|if|as|that|what|when|let|things?|once|now|so) )you know"
        "(?! (?:that|what|how|why|who|where|when|if|about|it|this|the|your)\\b)",
        "i|i'[a-z]+|me|my|you|you'[a-z]+|maybe|just|like|stuff|things?|something|here|guys?|okay|yeah"
        "|right|let's|whatever|guess|mean|really|probably",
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
_BROKEN_WORD = regex.compile(rf"{_START}(\p{{L}}{{1,10}})(-?) (?=(\1\p{{L}}+))", _FLAGS)
_SYMBOL = regex.compile(r"\d+|[^ai]|zero|one|two|three|four|five|six|seven|eight|nine")
_STUMBLE = regex.compile(
    r"(?<![\w'’.-])(?:[b-df-hj-mo-w]|th|wh|sh|ch|st|yo)(?= )|\. \p{Ll}"
    r"|(?<=[\p{Ll},] )(?:And|But|So|Okay|Just|The|We|It|That|You|Are|Well|Yeah|What|Is|Do|If)\b"
)
_MEANT_TWICE = {"had", "that", "very", "nous", "vous", "die", "das", "der", "sie", "dat", "je"}


def without_fillers(sentence: str, lexicon: Lexicon) -> str:
    """A spoken sentence without its hesitations, stutters and opening "so" or "and"."""
    habits = _HABITS.get(lexicon.language, _Habits())
    # "ER" and "UM" are names, and "5 mm" is a length.
    hesitation = rf"(?!(?-i:\p{{Lu}}{{2}}))(?:{habits.hesitations}|h+m+|(?<!\d )mm+)"
    for needless in (
        rf"(?:{_COMMA} ?)?{_START}{hesitation}{_END}(?:{_COMMA}|\.\.\.|…)?",
        rf", (?:{habits.asides})(?:,|(?=\.$))",
        rf" (?:{habits.padding}){_END},?",
    ):
        sentence = " ".join(regex.sub(needless, " ", sentence, flags=_FLAGS).split())
    if lexicon.language in _HABITS:  # Many other languages repeat a word for its plural.
        sentence = _without_stutters(sentence, lexicon)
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
        is_word = start in ("a", "i") or (len(start) > 1 and lexicon.rarity(start) < 0.9)
        is_name = found[1].isupper() and found.start() > 0
        return "" if dash or not (is_word or is_name or lexicon.language != "en") else found[0]

    return _REPEAT.sub(said_once, _BROKEN_WORD.sub(unless_broken, sentence))


def chatter(sentence: str, lexicon: Lexicon) -> int:
    """How many of a sentence's words are those of someone who is thinking aloud."""
    words = _HABITS.get(lexicon.language, _Habits()).chatter
    return len(regex.findall(rf"{_START}(?:{words}){_END}", sentence, flags=_FLAGS))


def stumbles(sentence: str, lexicon: Lexicon) -> int:
    """How often an English sentence breaks off a word, or runs on into the next sentence."""
    return len(_STUMBLE.findall(sentence)) if lexicon.language == "en" else 0


def refers_back(sentence: str, lexicon: Lexicon) -> bool:
    """Whether a sentence opens with a word, such as "it", that needs the sentence before."""
    pointers = _HABITS.get(lexicon.language, _Habits()).pointers
    return bool(regex.match(rf"(?:{pointers})(?:{_END}|['’])", sentence, flags=_FLAGS))


def breaks_off(sentence: str, lexicon: Lexicon) -> bool:
    """Whether a sentence stops at a word, such as "the", with which none ends."""
    unfinished = _HABITS.get(lexicon.language, _Habits()).unfinished
    return bool(regex.search(rf" (?:{unfinished})\.?$|\.\.\.$|…$", sentence))
