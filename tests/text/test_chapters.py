from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatcaru.export.chapters import write_chapters, youtube_faults
from gatcaru.export.context import ExportContext
from gatcaru.progress import silent
from gatcaru.summary import Chapter
from gatcaru.text.boundaries import topic_starts
from gatcaru.text.chapters import chapter_starts, scenes_to_caption, title_chapters
from gatcaru.text.derive import refresh
from gatcaru.times import Cue
from tests.text.records import holiday, record_of

SILENCE = [], np.zeros((0, 1))


def planted(times_s, changes_s, noise, seed=0):
    """Unit vectors around a direction that is drawn again at each change."""
    random = np.random.default_rng(seed)
    centres = random.normal(size=(len(changes_s) + 1, 384))
    rows = centres[np.searchsorted(changes_s, times_s, "right")]
    rows = rows + noise * random.normal(size=rows.shape)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def talk(duration_s, changes_s, seed=0):
    starts_s = np.arange(0, duration_s - 4, 4.0)
    lines = [Cue(start_s, start_s + 3.8, "Words.") for start_s in starts_s]
    return lines, planted(starts_s, changes_s, 2, seed)


def picture(duration_s, changes_s=(), noise=0.1):
    edges_s = np.linspace(0, duration_s, max(2, int(duration_s / 2) + 1))
    return planted(edges_s[:-1], changes_s, noise), edges_s


@pytest.mark.parametrize("seed", range(5))
def test_planted_topics_start_at_their_first_sentences(seed):
    found = topic_starts(*talk(900, [124, 408, 652], seed), *picture(900), [0], "en")
    assert found == [0, 124, 408, 652]


def test_planted_settings_start_at_their_cuts():
    cuts_s = [0, 20, 45, 66, 71, 140, 206, 260]
    assert topic_starts(*SILENCE, *picture(300, [66, 206]), cuts_s, "en") == [0, 66, 206]


@pytest.mark.parametrize("duration_s", [60, 600, 7200])
def test_one_topic_under_a_still_picture_is_one_chapter(duration_s):
    assert topic_starts(*talk(duration_s, []), *picture(duration_s), [0], "en") == [0]


def test_a_chapter_does_not_start_in_mid_sentence():
    assert topic_starts(*talk(200, []), *picture(200, [102]), [0, 102], "en")[1] in (100, 104)


@given(st.floats(0.1, 500), st.lists(st.floats(0, 1), max_size=12), st.booleans())
def test_any_video_gets_chapters_of_ten_seconds_or_more(duration_s, shares, speaks):
    changes_s = sorted(share * duration_s for share in shares)
    speech = talk(duration_s, changes_s) if speaks else SILENCE
    found = topic_starts(*speech, *picture(duration_s, changes_s), [0, *changes_s], "en")
    assert found[0] == 0
    assert found == [0] or all(b - int(a) >= 10 for a, b in pairwise([*found, duration_s]))


def titles(*scenes, **options):
    record = record_of(*[(*scene, False) for scene in scenes], **options)
    return [chapter.title for chapter in title_chapters(record, [s.start_s for s in record.scenes])]


@pytest.mark.parametrize(
    ("language", "first", "second", "topics"),
    [
        (
            "en",
            "So we look at the stream cipher, and you know the stream cipher is basically fast. I think that we can use a stream cipher when we need to.",
            "Okay, so now we have the hash function, and a hash function is basically what we use here. I think that the hash function is what we need.",
            ("Stream cipher", "Hash function"),
        ),
        (
            None,
            "Wir sehen uns heute den Sauerteig an, und der Sauerteig ist das, was wir für das Brot brauchen. Mit dem Sauerteig geht es dann auch los.",
            "Jetzt kommen wir zu dem Backofen, und der Backofen muss sehr heiß sein, wenn es losgeht. Wir machen also den Backofen für eine Stunde an.",
            ("Sauerteig", "Backofen"),
        ),
        (
            "zh",
            "我们今天来讲一下火山。火山是怎么形成的？这就是火山的样子。",
            "我们现在来讲一下地震。地震是怎么形成的？这就是地震的样子。",
            ("火山", "地震"),
        ),
    ],
)
def test_a_talks_titles_name_its_topics(language, first, second, topics):
    found = titles(("A man talks.", first), ("A man talks.", second), language=language)
    assert all(title.startswith(topic) for title, topic in zip(found, topics, strict=True))


def test_a_slide_titles_one_chapter_of_a_talk():
    said = "The key is mixed with the text, and the key must be as long as the text, or else the key is used again."
    slide = 'The screen reads "Stream ciphers".'
    first, second = titles((slide, said), (slide, said), language="en")
    assert first == "Stream ciphers" and second.startswith("Key")


def test_captions_give_short_distinct_titles():
    slide = 'A slide titled "Stream ciphers".'
    long = "A man in a red coat rides a horse across a wide field with tall trees in the distance."
    scenes = [(caption, None) for caption in (slide, slide, long, None, slide)]
    assert titles(*scenes) == [
        "Stream ciphers",
        "Man in a red coat rides a horse",
        "Part 3",
        "Stream ciphers (2)",
    ]


def test_a_title_does_not_end_between_two_adjectives():
    caption = "A busy street with a large, black and white sign in the middle."
    assert titles((caption, None)) == ["Busy street"]


def test_only_a_chapter_without_words_needs_a_caption():
    record = record_of(("A dog.", None, True), (None, None, False), (None, "word " * 30, False))
    assert scenes_to_caption(record, [0, 12, 24]) == [record.scenes[1]]


def test_the_whole_videos_chapters_include_scenes_that_are_not_kept():
    record = holiday()
    found = title_chapters(record, chapter_starts(record, *SILENCE, *picture(48, [24, 36])))
    assert [(c.start_s, c.title) for c in found[1:]] == [
        (24, "Safe stands open"),
        (36, "Train crosses a bridge"),
    ]


def exported(record, folder):
    write_chapters(context := ExportContext(record, [], folder, 360, silent), folder)
    return {path.name: path.read_text() for path in folder.iterdir()}, context.notices


def test_export_writes_the_cuts_and_the_sources_chapters(tmp_path):
    record = holiday()
    record.chapters = [Chapter(start_s=0, title="By the\nsea"), Chapter(start_s=24.9, title="Home")]
    record.scenes[1].selected = False
    refresh(record)
    files, notices = exported(record, tmp_path)
    assert files == {
        "chapters.txt": "0:00 Dog runs on a beach\n0:12 Train crosses a bridge\n",
        "source-chapters.txt": "0:00 By the sea\n0:24 Home\n",
    }
    assert len(notices) == 2 and all("at least 3 chapters, and this has 2" in n for n in notices)


def test_a_summary_without_chapters_or_a_cut_exports_its_scenes(tmp_path):
    record = record_of(*[(f"A {name} waits.", None, False) for name in ("dog", "cat", "goat")])
    lines = "0:00 Dog waits\n0:12 Cat waits\n0:24 Goat waits\n"
    assert exported(record, tmp_path) == ({"chapters.txt": lines}, [])


@pytest.mark.parametrize(
    ("starts_s", "title", "fault"),
    [
        ((2, 20, 40), "A", "start at 0:00"),
        ((0, 20, 29.9), "A", "at 0:20 is shorter"),
        ((0, 20, 55), "A", "at 0:55 is shorter"),
        ((0, 20, 40), "a < b", "may not contain"),
        ((0, 20, 40), " ", "needs a title"),
    ],
)
def test_each_of_youtubes_rules_is_checked(starts_s, title, fault):
    (found,) = youtube_faults([Chapter(start_s=s, title=title) for s in starts_s], 60)
    assert fault in found
