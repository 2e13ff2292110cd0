"""A model's answer with the probability of each token, and how much of it can be trusted."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from gatcaru.captions.captioner import UNCLEAR
from gatcaru.captions.phrases import ADJECTIVES, FUNCTION_WORDS, is_quoted
from gatcaru.captions.tidy import sentence_end, tidy

# The least probability that a token may have, by its place.
_SUBJECT, _DETAIL, _QUOTATION, _TITLE = 0.1, 0.2, 0.6, 0.24

# These are often unlikely only because other words would do as well, so less is asked of them.
_ONE_OF_MANY = re.compile(rf"{ADJECTIVES}|\w+ing|few|variety|various")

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
    doubted = None
    for start, word, probability in answer.words():
        if start < subject_end:
            if probability < _SUBJECT:
                return UNCLEAR
        elif is_quoted(answer.text[:start]):
            doubted = doubted or (start if probability < _QUOTATION else None)
        elif word.lower() not in FUNCTION_WORDS:
            least = _SUBJECT if _ONE_OF_MANY.fullmatch(word) else _DETAIL
            doubted = doubted or (start if probability < least else None)
    caption = tidy(answer.text, finished=answer.finished, doubted=doubted)
    return _GAME.sub("A computer-generated scene", caption) or UNCLEAR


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
