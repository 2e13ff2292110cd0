"""A sentence encoder's tokenizer, which loads only the part of its vocabulary that is needed.

Building the multilingual tokenizer's tree of 250,000 pieces takes half a second and 300 MB, and
stops every other thread meanwhile. A video's words hold only a few thousand of those pieces.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from gatcaru.memory import collector_paused


class TextTokenizer:
    """The tokenizer in a `tokenizer.json`, which gives at most `most` tokens for a text."""

    def __init__(self, path: Path, most: int) -> None:
        with collector_paused():
            self._most, self._settings = most, json.loads(path.read_bytes())
            model = self._settings["model"]
            pairs = model.pop("vocab") if _is_sentencepiece(self._settings) else []
            self._pieces = [piece for piece, _ in pairs]
            self._scores = [score for _, score in pairs]
            del pairs
        self._ids = {piece: number for number, piece in enumerate(self._pieces)}
        self._longest = max(map(len, self._pieces), default=0)
        self._always = [token["id"] for token in self._settings["added_tokens"]]
        if self._pieces:  # The lowest score sets that of an unknown character.
            self._always += [model["unk_id"], self._scores.index(min(self._scores))]
        self._base = self._build(sorted(set(self._always)))

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text's tokens, with the marks of its start and end."""
        if not self._pieces:
            return [encoding.ids for encoding in self._base.encode_batch(list(texts))]
        used = sorted({*self._always, *self._pieces_in(texts)})
        return [
            [
                number if mark else used[number]
                for number, mark in zip(e.ids, e.special_tokens_mask, strict=True)
            ]
            for e in self._build(used).encode_batch(list(texts))
        ]

    def _pieces_in(self, texts: Sequence[str]) -> Iterator[int]:
        """The pieces that could be part of the texts, at the start of a word or inside it."""
        normalise = self._base.normalizer.normalize_str
        for word in {word for text in texts for word in normalise(text).split(" ")}:
            for start in range(len(word)):
                for stop in range(start, min(start + self._longest, len(word)) + 1):
                    found = map(self._ids.get, (word[start:stop], f"▁{word[start:stop]}"))
                    yield from (number for number in found if number is not None)

    def _build(self, used: list[int]) -> Tokenizer:
        model = self._settings["model"]
        if self._pieces:
            vocabulary = [(self._pieces[number], self._scores[number]) for number in used]
            model = model | {"vocab": vocabulary, "unk_id": used.index(model["unk_id"])}
        tokenizer = Tokenizer.from_str(json.dumps(self._settings | {"model": model}))
        tokenizer.no_padding()
        tokenizer.enable_truncation(self._most)
        return tokenizer


def _is_sentencepiece(settings: dict[str, Any]) -> bool:
    """Whether the tokens are pieces of the normalised words. Any other kind is loaded whole."""
    marks_words = "Metaspace" in str(settings["pre_tokenizer"])
    return bool(
        settings["model"].get("type") == "Unigram" and settings["normalizer"] and marks_words
    )
