import re
from functools import partial

import jiwer
import numpy as np
import pytest
from skimage import data as photographs

import gatcaru
from gatcaru.captions.image_text import letterbox
from gatcaru.captions.tidy import tidy
from gatcaru.data.store import Store
from gatcaru.media.sound import read_sound
from gatcaru.speech.voice import VoiceDetector
from gatcaru.words import split_words
from tests import made


@pytest.fixture(scope="module")
def listener():
    return gatcaru.Summarizer(captioner="none")


def heard(summary):
    return " ".join(split_words(" ".join(scene.speech or "" for scene in summary.scenes)))


@pytest.mark.parametrize(
    ("answer", "finished", "sentence"),
    [
        (" The image shows a dog on a sofa. It is brown", False, "A dog on a sofa."),
        (
            "in this video, we see a man is cooking, talking to the camera.",
            True,
            "A man is cooking.",
        ),
        (
            "a man stands by a large, old helicopter.",
            True,
            "A man stands by a large, old helicopter.",
        ),
        ("two women dance on a stage with a bright", False, "Two women dance on a stage."),
        ('a man holds a sign that says "GO, and then', False, "A man holds a sign."),
        ("a cat is on a mat on a mat on a mat", True, "A cat is on a mat."),
        ("Dr. Who is running", True, "Dr. Who is running."),
    ],
)
def test_an_answer_becomes_one_whole_sentence(answer, finished, sentence):
    assert tidy(answer, finished=finished) == sentence


def test_the_captioners_picture_keeps_its_aspect():
    square = np.array(letterbox(np.full((90, 160, 3), 255, np.uint8)))
    assert square.shape == (512, 512, 3) and (square[:, 0, 0] > 0).sum() == 288


def test_captions_a_query_a_second_run_and_distillation(tmp_path, monkeypatch):
    (folder := tmp_path / "in").mkdir()
    photos = [np.array(letterbox(photo())) for photo in (photographs.chelsea, photographs.coffee)]
    video = made.write_video(folder / "photos.mp4", [p for p in photos for _ in range(30)], fps=5)
    summarizer = gatcaru.Summarizer()
    summary = summarizer.caption(video)
    cat, coffee = (scene.caption for scene in summary.scenes)
    assert re.match(r"An? .*cat", cat) and re.search("coffee|cup", coffee)
    assert summary.text == f"{cat} {coffee}"

    with monkeypatch.context() as patch:  # From here on, the video is not watched again.
        patch.setattr("gatcaru.analysis.analyser.Analyser.analyse", None)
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


def test_the_shipped_model_writes_captions(film):
    (scene,) = gatcaru.caption(film, captioner="bicaru", whole=True).scenes
    assert re.fullmatch(r"[A-Z]\w*( [\w'-]+){2,}\.", scene.caption)


def test_narration_is_transcribed(data, listener, tmp_path):
    (video := tmp_path / "narrated.mp4").symlink_to(data / "clips/narrated.mp4")
    written = heard(listener.caption(data / "clips/narrated.mp4"))  # From its subtitle file.
    assert (
        written.startswith("web accessibility")
        and jiwer.wer(written, heard(listener.caption(video))) < 0.1
    )


def test_dialogue_over_music_is_heard_and_music_alone_is_not(data, listener, tmp_path):
    (video := tmp_path / "sintel.mp4").symlink_to(data / "clips/sintel-trailer.mp4")
    words = heard(listener.caption(video))
    assert all(
        line in words
        for line in (
            "land of the gatekeepers",
            "searching for someone",
            "dangerous quest",
            "alone for as long",
        )
    )
    assert heard(listener.caption(data / "clips/big-buck-bunny.webm")) == ""


def test_everyday_sounds_are_not_taken_for_speech(data):
    passed = []
    for path in (data / "esc10/audio").iterdir():
        (detector := VoiceDetector()).feed(read_sound(path))
        passed.append(bool(detector.voice().utterances()))
    assert len(passed) == 400 and sum(passed) <= 2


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
def test_a_lecture_over_one_slide_is_cut_by_topic_between_sentences(listener, tmp_path):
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
    summary = listener.summarize(video, length="25%")
    said = " ".join(scene.speech or "" for scene in summary.kept).lower()
    assert all(
        re.search(topic, said) and re.search(topic, summary.text.lower()) for topic in TOPICS
    )
    assert "bread" in listener.summarize(video, top=1, query="baking bread").kept[0].speech
    unheard = gatcaru.summarize(video, length="25%", captioner="none", speech=False)
    for time_s in np.ravel(summary.clips):
        assert not any(
            a + 0.05 < time_s < b - 0.05 for a, b in zip(edges_s[::2], edges_s[1::2], strict=False)
        )
    for middle in (np.ravel(unheard.clips) * made.RATE).astype(int):  # Still not within a word.
        assert (
            not 0 < middle < len(sound) or np.abs(sound[middle - 1000 : middle + 1000]).max() < 0.05
        )


@pytest.mark.needs("espeak-ng", "ffmpeg")
def test_speech_keeps_its_language_and_a_language_picks_its_subtitles(listener, tmp_path):
    said = made.speak(
        "Buongiorno a tutti. Oggi andiamo al mare con tutta la famiglia.", tmp_path, "it"
    )
    sound = np.pad(said, made.RATE)
    frames = [made.picture(0)] * (len(sound) * 5 // made.RATE)
    video = made.write_video(tmp_path / "talk.mp4", frames, fps=5, sound=sound)
    italian = gatcaru.Summarizer(captioner="none", language="Italian")
    assert all("tutta la famiglia" in heard(one.caption(video)) for one in (listener, italian))
    for code, line in (("en", "hello"), ("it", "ciao")):
        (tmp_path / f"talk.{code}.srt").write_text(f"1\n00:00:01,000 --> 00:00:02,000\n{line}\n")
    assert heard(italian.caption(video)) == "ciao"
    with pytest.raises(gatcaru.GatcaruError, match="no language 'Elvish'"):
        gatcaru.Summarizer(language="Elvish")
