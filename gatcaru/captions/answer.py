"""A model's answer with the probability of each token, and how much of it can be trusted."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from gatcaru.captions.captioner import UNCLEAR
from gatcaru.captions.phrases import ADJECTIVES, FUNCTION_WORDS, is_quoted, phrase_ends
from gatcaru.captions.tidy import sentence_end, tidy
from gatcaru.words import as_sentence

# The least probability that a token may have, by its place.
_SUBJECT, _DETAIL, _LATE_DETAIL, _QUOTATION, _TITLE = 0.1, 0.2, 0.3, 0.6, 0.24
_EARLY_WORDS = 6  # Details are late once whole phrases of this many words stand before them.

# The least probability of a yes. The model leans towards yes, so details need more than half.
_CONFIRMED, _CONFIRMED_SUBJECT = 0.75, 0.5

# These are often unlikely only because other words would do as well, so less is asked of them.
_ONE_OF_MANY = re.compile(rf"{ADJECTIVES}|\w+ing|few|variety|various")

# A cut before a verb can leave these behind, as in "A hand gently".
_DANGLING = re.compile(r"(?<!human)(?: (?:being|gently|carefully|neatly|slowly|quickly))+$")

# What small models call any picture that is rendered, be it from a game or from a film.
_GAME = re.compile(r"^A scene from a video game")


@dataclass
class Answer:
    """What a model has written so far, token by token."""

    text: str = ""
    tokens: list[tuple[int, float]] = field(default_factory=list)
    """Where in the text each token starts, and its probability."""
    finished: bool = False

    def extend(self, text: str, probability: float) -> None:
        """Take the whole text as it is after one more token."""
        self.tokens.append((min(len(self.text.rstrip("\ufffd")), len(text)), probability))
        self.text = text

    def words(self) -> list[tuple[int, str, float]]:
        """Each token that has letters or digits: its start, its text and its probability."""
        ends = [start for start, _ in self.tokens[1:]] + [len(self.text)]
        return [
            (start, self.text[start:end].strip(), probability)
            for (start, probability), end in zip(self.tokens, ends, strict=False)
            if re.search(r"[\w\ufffd]", self.text[start:end])
        ]


def is_sentence(answer: Answer) -> bool:
    """Whether the first sentence is complete. A stop after a digit may be a decimal point."""
    return sentence_end(answer.text.lstrip()) is not None and not re.search(r"\d\.$", answer.text)


def caption_of(answer: Answer) -> str:
    """The answer as a sentence, cut back to before the first word that the model was unsure of."""
    subject = tidy(answer.text, finished=answer.finished, doubted=0)
    subject_end = answer.text.lower().find(subject[:-1].lower()) + len(subject) - 1
    ends = phrase_ends(answer.text)
    late = [end for end in ends if len(answer.text[:end].split()) >= _EARLY_WORDS]
    doubted = None
    for start, word, probability in answer.words():
        if start < subject_end:
            if probability < _SUBJECT:
                return UNCLEAR
        elif is_quoted(answer.text[:start]) or word.istitle():  # A name may be a guess.
            doubted = doubted or (start if probability < _QUOTATION else None)
        elif word.lower() not in FUNCTION_WORDS:
            detail = _LATE_DETAIL if late and start >= late[0] else _DETAIL
            least = _SUBJECT if _ONE_OF_MANY.fullmatch(word) else detail
            doubted = doubted or (start if probability < least else None)
    caption = tidy(answer.text, finished=answer.finished, doubted=doubted)
    return _GAME.sub("A computer-generated scene", caption) or UNCLEAR


def confirmed(caption: str, sureness: Callable[[str], float]) -> str:
    """The longest start of a caption that the model confirms when it is asked about it.

    `sureness` gives the probability that the picture shows a phrase, such as "a dog on a sofa".
    """
    if caption == UNCLEAR:
        return caption
    text = caption[0].lower() + caption[1:].removesuffix(".")
    ends = [*phrase_ends(text), len(text)]
    for end in reversed(ends):
        if sureness(text[:end]) >= (_CONFIRMED if end > ends[0] else _CONFIRMED_SUBJECT):
            return as_sentence(_DANGLING.sub("", text[:end]))
    return UNCLEAR


def reading_of(answers: Iterable[Answer]) -> str | None:
    """The surest of several quotations of a picture's text, or None if all are doubtful."""
    readings = [(_TITLE, "")]
    for answer in answers:
        text, closed, _ = answer.text.partition('"')
        if not closed and not answer.finished:  # The last word may be half written.
            text = text.rpartition(" ")[0].rstrip(",;:") + "…"
        sureness = [p for start, _, p in answer.words() if start < len(text)]
        readings.append((min(sureness, default=0), " ".join(text.split()).rstrip(".,")))
    return max(readings)[1] or None
