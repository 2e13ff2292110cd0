"""`find`: the moments in which something is seen or said."""

from gatcaru.analysis.inputs import Videos, as_paths
from gatcaru.analysis.notices import Notices
from gatcaru.analysis.searcher import Searcher
from gatcaru.analysis.transcript import SpeechReader
from gatcaru.progress import Progress, silent
from gatcaru.search.hits import Hit
from gatcaru.speech.listener import Listener
from gatcaru.text.embedding import Embedder


def find(
    text: str,
    videos: Videos,
    *,
    top: int | None = 10,
    speech: bool = True,
    language: str | None = None,
    speech_model: str | None = None,
    device: str = "auto",
    progress: Progress = silent,
) -> list[Hit]:
    """Search the picture and the speech of videos. For many searches, use `Summarizer.find`.

    Args:
        text: A description, such as `a dog jumps`, or words that are spoken.
        videos: A video, a folder, or a list of either. Of several, one that cannot be read is
            named in the log and left out.
        top: The greatest number of hits, or None for all.
        speech: Whether to search what is said, too.
        language: The spoken language. By default it is detected.
        speech_model: The name of another Whisper model.
        device: `cpu`, `cuda` or `mps`.
        progress: Called with a stage's name, the work done and the total.

    Returns:
        The hits, best first. The list is empty if nothing matches.

    Example:
        ```python
        hits = gatcaru.find("a dog jumps", "holiday", top=3)
        ```
    """
    listener = Listener(language=language, model=speech_model, device=device)
    reader = SpeechReader(listener, Embedder(device=device), speech, None)
    return Searcher(reader, device, progress).find(text, as_paths(videos), Notices(), top)
