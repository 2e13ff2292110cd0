"""Summaries to test the text on."""

from gatcaru.summary import Chapter, Record, Scene, Scores, Video
from gatcaru.times import Cue, spread_words


def record_of(*scenes, scene_s=12.0, chapters=(), language=None, scores=None):
    """A summary of equal scenes, each given as (caption, speech, selected)."""
    made, words = [], []
    for index, (caption, speech, selected) in enumerate(scenes):
        span = {"start_s": index * scene_s, "end_s": (index + 1) * scene_s}
        made.append(Scene(**span, score=0.5, selected=selected, caption=caption, speech=speech))
        said = spread_words(Cue(span["start_s"] + 0.1, span["end_s"] - 0.1, speech or ""))
        words += [(word.start_s, word.end_s, word.text) for word in said]
    return Record(
        video=Video(path="a.mp4", duration_s=len(scenes) * scene_s),
        text="",
        scenes=made,
        scores=Scores(step_s=scene_s, values=scores or [0.5] * len(scenes)),
        words=words,
        language=language,
        chapters=[Chapter(start_s=start_s, title="Whole") for start_s in chapters],
    )


def holiday():
    """Four scenes in four chapters. The third is not kept."""
    return record_of(
        ("A dog runs on a beach.", "We came here every summer.", True),
        ("A chef slices onions in a kitchen.", None, True),
        ("A safe stands open.", "The password is marmalade.", False),
        ("A train crosses a bridge.", None, True),
        chapters=(0, 12, 24, 36),
    )
