"""The units of speech that are embedded, scored and chosen."""

from collections.abc import Sequence
from itertools import pairwise

from gatcaru.text.sentences import sentences, spoken
from gatcaru.times import Cue

_LONG_LETTERS, _LONG_SHARE = 100, 0.003  # Two lines of subtitles hold about 84 letters.
_SHORT_LETTERS, _SHORT_SHARE = 12, 0.15
_TOUCHING_SHARE = 0.02


def utterances(words: Sequence[Cue]) -> list[Cue]:
    """Sentences, which also end with each cue if the words come from a transcript of utterances.

    People in a meeting string many points into one endless sentence, and the transcript's cues
    are then the only sign of where each point ends. Such a transcript has both very short cues
    and cues too long for a screen. Subtitles that are merely wrapped have neither, or only one.

    Args:
        words: Words with their leading spaces, from Whisper or from `timed_words`.

    Returns:
        The utterances, ordered by their starts. They overlap where two people speak at once.

    Example:
        >>> [line.text for line in utterances(list(timed_words([Cue(0, 3, "Stop. Go on.")])))]
        ['Stop.', 'Go on.']
    """
    gaps_s = [round(after.start_s - word.end_s, 3) for word, after in pairwise(words)]
    starts = [0, *(index for index, gap_s in enumerate(gaps_s, 1) if gap_s), len(words)]
    # `timed_words` leaves a millisecond between cues that touch. Whisper's words have no cues.
    if gaps_s.count(0.001) < _TOUCHING_SHARE * len(starts):
        return sentences(words)
    cues = [words[start:stop] for start, stop in pairwise(starts)]
    lengths = [len(spoken(cue)) for cue in cues]
    long = sum(length > _LONG_LETTERS for length in lengths) / len(cues)
    short = sum(length <= _SHORT_LETTERS for length in lengths) / len(cues)
    if long < _LONG_SHARE or short < _SHORT_SHARE:
        return sentences(words)
    return sorted((line for cue in cues for line in sentences(cue)), key=lambda line: line.start_s)
