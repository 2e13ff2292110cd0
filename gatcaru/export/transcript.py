"""Everything that is said in the video, on the source's clock."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from gatcaru.export.context import ExportContext
from gatcaru.export.cues import make_cues
from gatcaru.export.subtitles import as_srt, as_vtt
from gatcaru.files import write_text
from gatcaru.text.sentences import sentence_words, spoken
from gatcaru.times import Cue

_PARAGRAPH_PAUSE_S, _PARAGRAPH_WORDS = 2.0, 100


def write_transcript(context: ExportContext, folder: Path) -> None:
    """`transcript.srt`, `transcript.vtt` and `transcript.txt`, which follow edits to `speech`."""
    summary = context.summary
    words = [word for own in summary.words_by_scene() for word in own]
    if not words:
        cause = "No speech was found" if summary.models.speech else "Speech was switched off"
        context.notices.append(f"{cause}, so the transcript is empty.")
    cues = make_cues(words, (0, summary.video.duration_s))
    write_text(folder / "transcript.srt", as_srt(cues))
    write_text(folder / "transcript.vtt", as_vtt(cues))
    write_text(folder / "transcript.txt", "\n".join(f"{text}\n" for text in _paragraphs(words)))


def _paragraphs(words: Sequence[Cue]) -> Iterator[str]:
    paragraph: list[Cue] = []
    for sentence in sentence_words(words):
        paused = paragraph and sentence[0].start_s - paragraph[-1].end_s >= _PARAGRAPH_PAUSE_S
        if paused or len(paragraph) >= _PARAGRAPH_WORDS:
            yield spoken(paragraph)
            paragraph = []
        paragraph += sentence
    if paragraph:
        yield spoken(paragraph)
