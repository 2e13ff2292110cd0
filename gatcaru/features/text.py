"""The streams that come from words: what is said, and the video's title."""

from collections.abc import Collection, Sequence

import numpy as np

from gatcaru.config.features import SENTENCE_ENCODER, FeatureConfig
from gatcaru.features import siglip
from gatcaru.streams import SPEECH_STREAMS, Streams
from gatcaru.text.embedding import Embedder
from gatcaru.times import Cue


class TextEncoder:
    """Adds the speech and title streams to an extractor's, without decoding the video again.

    Each text model loads only when there is speech, or a title, for it to read.

    Args:
        features: Which streams to make, and how.
        device: A torch device, or `auto`.
        names: The streams that are needed; by default all.

    Attributes:
        embed: The sentence encoder, for callers that need the sentences' embeddings too.

    Example:
        >>> encoder = TextEncoder(FeatureConfig())
        >>> streams = encoder.add(streams, [Cue(0.5, 3.0, "First, loosen the nuts.")], None)
    """

    def __init__(
        self, features: FeatureConfig, device: str = "auto", names: Collection[str] | None = None
    ) -> None:
        wanted = {*SPEECH_STREAMS, "title"} if names is None else set(names)
        self._listens = features.speech != "none" and not wanted.isdisjoint(SPEECH_STREAMS)
        self._reads_title = features.siglip and "title" in wanted
        name = features.speech if self._listens else SENTENCE_ENCODER
        self.embed = Embedder(name, features.revision(name), device)
        self._titles = siglip.SiglipTexts(features.revision(siglip.MODEL))

    def add(
        self,
        streams: Streams,
        sentences: Sequence[Cue],
        title: str | None = None,
        embeddings: np.ndarray | None = None,
    ) -> Streams:
        """Add what the words give.

        Args:
            streams: The extractor's streams, or none at all on the steps of a transcript.
            sentences: What is said. Sentences may overlap, or run past the end.
            title: The video's title, if it has one.
            embeddings: `embed` of the sentences' texts, if the caller already has it.

        Returns:
            The streams, with `speech` and `speaking` if anything is said, and `title` if there
            is a title and SigLIP 2 has seen the picture.
        """
        arrays = dict(streams.arrays)
        if self._listens and sentences:
            texts = [sentence.text for sentence in sentences]
            embeddings = self.embed(texts) if embeddings is None else embeddings
            lengths = self.embed.count_tokens(texts)
            arrays |= speech_streams(streams.edges_s, sentences, embeddings, lengths)
        if self._reads_title and title and title.strip() and "semantic" in arrays:
            arrays["title"] = arrays["semantic"].astype(np.float32) @ self._titles([title]).T
        return Streams(streams.edges_s, arrays)


def speech_streams(
    edges_s: np.ndarray, sentences: Sequence[Cue], embeddings: np.ndarray, lengths: Sequence[int]
) -> dict[str, np.ndarray]:
    """Lay sentences on steps. There are no streams if no sentence touches a step.

    `speech` sums the sentences' embeddings, each weighted by the share of the step that it
    covers. `speaking` has four columns: the share that is covered, the log of the length in
    tokens and of the duration, both weighted likewise, and the log length of the longest
    sentence. Tokens, unlike words, can be counted in a language that is written without spaces.
    """
    speech = np.zeros((len(edges_s) - 1, embeddings.shape[1]), np.float32)
    speaking = np.zeros((len(speech), 4), np.float32)
    for sentence, embedding, length in zip(sentences, embeddings, lengths, strict=True):
        start = max(int(np.searchsorted(edges_s, sentence.start_s, "right")) - 1, 0)
        stop = min(int(np.searchsorted(edges_s, sentence.end_s)), len(speech))
        if start >= stop or sentence.end_s <= sentence.start_s:
            continue
        steps_s = edges_s[start : stop + 1]
        shares = np.diff(steps_s.clip(sentence.start_s, sentence.end_s)) / np.diff(steps_s)
        log_length, log_duration = np.log1p([length, sentence.end_s - sentence.start_s])
        speech[start:stop] += shares[:, None] * embedding
        speaking[start:stop, :3] += shares[:, None] * [1, log_length, log_duration]
        speaking[start:stop, 3] = speaking[start:stop, 3].clip(min=log_length)
    if not speaking.any():
        return {}
    speaking[:, :3] /= speaking[:, :1].clip(min=1)  # Where several people talk at once.
    return {"speech": speech.astype(np.float16), "speaking": speaking}
