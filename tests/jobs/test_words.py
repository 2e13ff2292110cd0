import re
from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageOps
from skimage import data as photographs

import gatcaru
from data_prep import msrvtt
from gatcaru.data.store import Store
from gatcaru.media.subtitles import read_file
from gatcaru.words import split_words
from tests import made


@pytest.fixture(scope="module")
def uncaptioned():
    return gatcaru.Summarizer(captioner="none")


def test_captions_a_query_a_second_run_and_distillation(tmp_path, monkeypatch):
    (folder := tmp_path / "in").mkdir()
    originals = map(Image.fromarray, (photographs.chelsea(), photographs.coffee()))
    photos = [np.array(ImageOps.pad(photo, (512, 512))) for photo in originals]
    video = made.write_video(folder / "photos.mp4", [p for p in photos for _ in range(30)], fps=5)
    summarizer = gatcaru.Summarizer()
    summary = summarizer.caption(video)
    cat, coffee = (scene.caption for scene in summary.scenes)
    assert re.match(r"An? .*cat", cat) and re.search("coffee|cup", coffee)
    assert summary.text == f"{cat} {coffee}"

    with monkeypatch.context() as patch:  # From here on, the video is not watched again.
        patch.setattr("gatcaru.analysis.analyser.analyse", None)
        ask = partial(summarizer.summarize, video, length="4s")
        assert ask(query="a kitten").clips[-1][1] <= 6 <= ask(query="an espresso").clips[0][0]
        assert "matches" in ask(query="a football match").notices[0]

    store = Store(gatcaru.prepare(folder, tmp_path / "store", distil="vlm"))
    captions = store.labels("photos.mp4").captions
    assert [(c.text, c.end_s, c.model_labelled) for c in captions] == [
        (cat, 6, True),
        (coffee, 12, True),
    ]
    assert gatcaru.prepare(folder, store.path).count("unchanged") == 1
    run = gatcaru.train(
        store.path, tmp_path / "run", overrides=["words.epochs=3", "words.width=64"]
    )
    own = gatcaru.caption(video, model=run)
    assert [split_words(scene.caption) for scene in own.scenes] == [
        split_words(cat),
        split_words(coffee),
    ]


def test_the_shipped_decoders_words_fit_their_own_clips_best(data):
    rows = [row for row in msrvtt.rows(data / "msrvtt") if row["split"] == "test"][:16]
    summarizer = gatcaru.Summarizer(captioner="bicaru", speech=False)
    written = [summarizer.caption(row["video"], whole=True).scenes[0].caption for row in rows]
    known = [set(split_words(" ".join(row["captions"]))) for row in rows]
    shares = np.array(
        [[np.mean([w in words for w in split_words(text)]) for words in known] for text in written]
    )
    assert shares.diagonal().mean() > shares.mean() + 0.08


def test_the_transcript_is_whole_and_the_cuts_subtitles_are_not(film, uncaptioned, tmp_path):
    (video := tmp_path / "talk.mp4").symlink_to(film)
    lines = ["The first shot is red.", "The third one is blue.", "This is after the end."]
    times = ["00:00.500 --> 00:02.500", "00:06.000 --> 00:08.500", "00:20.000 --> 00:22.000"]
    cues = "".join(f"\n{time}\n{line}\n" for time, line in zip(times, lines, strict=True))
    video.with_suffix(".vtt").write_text(f"WEBVTT\n{cues}")
    summary = uncaptioned.summarize(video, length="4s")
    for scene in summary.scenes:
        scene.selected = scene.start_s >= 4
    summary.save(tmp_path / "out", export="transcript")
    (folder,) = {path.parent for path in tmp_path.rglob("captions.vtt")}
    assert (folder / "transcript.txt").read_text().split() == " ".join(lines[:2]).split()
    assert [cue.text for cue in read_file(folder / "captions.vtt")] == [lines[1]]


TOPICS = {
    "planet|moon|orbit|sun|star": [
        "The planets travel around the sun.",
        "Each planet has its own orbit.",
        "The moon goes around our planet.",
        "The sun is the nearest star.",
        "Some planets have many moons.",
        "A large planet holds its moons in orbit.",
    ],
    "bread|flour|oven|bake": [
        "Good bread needs flour and water.",
        "We bake the bread in a hot oven.",
        "Mix the flour with a little salt.",
        "The oven makes the bread brown.",
    ],
    "football|goal|team|player": [
        "A football team has eleven players.",
        "The player kicks the ball into the goal.",
        "The team with more goals wins the game.",
        "Football players train every day.",
    ],
}


@pytest.mark.needs("espeak-ng", "ffmpeg")
def test_a_lecture_over_one_slide_is_cut_by_its_scores_between_sentences(uncaptioned, tmp_path):
    pause = np.zeros(made.RATE * 6 // 10)
    parts = [
        x
        for lines in TOPICS.values()
        for line in lines
        for x in (made.speak(line, tmp_path), pause)
    ]
    sound, edges_s = np.concatenate(parts), np.cumsum([0, *map(len, parts)]) / made.RATE
    frames = [made.picture(0)] * (len(sound) * 10 // made.RATE)
    video = made.write_video(tmp_path / "lecture.mp4", frames, fps=10, sound=sound)
    summary = uncaptioned.summarize(video, length="25%")
    heard = " ".join(scene.speech or "" for scene in summary.scenes).lower()
    assert "football team" in heard  # The last sentence of Whisper's first window.
    said = " ".join(scene.speech or "" for scene in summary.kept).lower()
    assert any(
        re.search(topic, said) and re.search(topic, summary.text.lower()) for topic in TOPICS
    )
    assert max(scene.score for scene in summary.kept) > np.median(summary.scores.values)
    assert "bread" in uncaptioned.summarize(video, top=1, query="baking bread").kept[0].speech
    unheard = gatcaru.summarize(video, length="25%", captioner="none", speech=False)
    for time_s in np.ravel(summary.clips):
        assert not any(
            a + 0.05 < time_s < b - 0.05 for a, b in zip(edges_s[::2], edges_s[1::2], strict=False)
        )
    for middle in (np.ravel(unheard.clips) * made.RATE).astype(int):  # Still not within a word.
        assert (
            not 0 < middle < len(sound) or np.abs(sound[middle - 1000 : middle + 1000]).max() < 0.05
        )
