import subprocess
import sys

import jiwer
import numpy as np
import pytest

from gatcaru.errors import SetupError
from gatcaru.media.sound import read_sound
from gatcaru.media.source import probe
from gatcaru.speech.listener import Listener
from gatcaru.speech.subtitles import read_transcript
from gatcaru.speech.voice import VoiceDetector
from gatcaru.text.sentences import spoken
from gatcaru.words import split_words
from tests import made


@pytest.fixture(scope="module")
def listener():
    return Listener(device="cpu")


def plain(words):
    return " ".join(split_words(spoken(words)))


def with_sound(path, sound):
    frames = [made.picture(0)] * (len(sound) // made.RATE + 1)
    return made.write_video(path, frames, fps=1, sound=sound)


def write_srt(path, text):
    path.write_text(f"1\n00:00:01,000 --> 00:00:02,000\n{text}\n")


@pytest.fixture
def narration(data, tmp_path):
    """Ten seconds, which end with the word frustrating."""
    return with_sound(
        tmp_path / "v.mp4", made.sound_of(data / "clips/narrated.mp4")[: 10 * made.RATE]
    )


def test_narration_is_transcribed_although_subtitles_name_a_sound(data, listener, tmp_path):
    (video := tmp_path / "v.mp4").symlink_to(data / "clips/narrated.mp4")
    write_srt(tmp_path / "v.srt", "[MUSIC]")
    speech = listener.listen(probe(video))
    assert jiwer.wer(plain(read_transcript(data / "clips/narrated.vtt")), plain(speech.words)) < 0.1
    assert (speech.language, speech.notices, speech.complete) == ("en", [], True)


def test_dialogue_over_music_is_heard_and_music_alone_is_not(data, listener, tmp_path):
    (video := tmp_path / "sintel.mp4").symlink_to(data / "clips/sintel-trailer.mp4")
    words = plain(listener.listen(probe(video)).words)
    lines = (
        "land of the gatekeepers",
        "searching for someone",
        "dangerous quest",
        "alone for as long",
    )
    assert all(line in words for line in lines)
    assert listener.listen(probe(data / "clips/big-buck-bunny.webm")).words == []


def test_everyday_sounds_are_not_taken_for_speech(data):
    detector, passed = VoiceDetector(), []
    for path in (data / "esc10/audio").iterdir():
        detector.reset()
        detector.feed(read_sound(path))
        passed.append(bool(detector.voice().utterances()))
    assert len(passed) == 400 and sum(passed) <= 2


@pytest.mark.needs("espeak-ng", "ffmpeg")
def test_words_lie_where_they_were_said_across_pauses_and_windows(listener, tmp_path):
    lines = [
        "The planets travel around the sun, and the moon goes around our planet.",
        "Good bread needs flour and water, and we bake it in a hot oven.",
        "Football players train every day, because they want to win the game.",
        "Some people walk to work in the morning, while others take the train.",
        "My sister lives in a small house near the river with her two children.",
        "Yesterday it was raining all day, so we stayed at home and read a book.",
        "Please close the window before you leave the room this evening.",
    ]
    pauses = [np.zeros(int(made.RATE * seconds)) for seconds in (3, 0.9, 9, 1, 2, 0.8, 5)]
    parts = [
        x
        for pause, line in zip(pauses, lines, strict=True)
        for x in (pause, made.speak(line, tmp_path))
    ]
    spans_s = np.cumsum([*map(len, parts)]).reshape(-1, 2) / made.RATE
    video = with_sound(tmp_path / "v.mp4", np.concatenate([*parts, pauses[0]]))
    words = listener.listen(probe(video)).words
    for line, (start_s, end_s) in zip(lines, spans_s, strict=True):
        own = [word for word in words if start_s - 0.3 < word.start_s < end_s]
        assert jiwer.wer(" ".join(split_words(line)), plain(own)) < 0.3
        assert (own[0].start_s, own[-1].end_s) == pytest.approx((start_s, end_s), abs=0.3)
        words = words[len(own) :]
    assert not words


@pytest.mark.needs("espeak-ng", "ffmpeg")
def test_speech_keeps_its_language_which_picks_the_subtitles(listener, tmp_path):
    said = made.speak(
        "Buongiorno a tutti. Oggi andiamo al mare con tutta la famiglia.", tmp_path, "it"
    )
    source = probe(with_sound(tmp_path / "talk.mp4", np.pad(said, made.RATE)))
    for code in ("ar", "en"):
        write_srt(tmp_path / f"talk.{code}.srt", "a translation")
    speech = listener.listen(source)
    assert speech.language == "it" and "tutta la famiglia" in plain(speech.words)
    write_srt(tmp_path / "talk.it.srt", "ciao")
    assert plain(listener.listen(source).words) == "ciao"
    with pytest.raises(SetupError, match="no language 'Elvish'"):
        Listener(language="Elvish")


@pytest.mark.needs("ffmpeg")
def test_a_microphone_on_another_track_is_heard_unless_a_track_was_chosen(listener, narration):
    tracks = "-map", "0:v", "-map", "1:a", "-map", "0:a", "-c:v", "copy", "-c:a", "aac"
    video = narration.with_suffix(".mkv")
    made.ffmpeg(
        "-i",
        narration,
        "-f",
        "lavfi",
        "-i",
        "sine=d=10",
        *tracks,
        "-disposition:a:0",
        "default",
        video,
    )
    speech = listener.listen(probe(video))
    assert speech.mixed_track == 2 and "track 2" in speech.notices[0]
    assert plain(speech.words).endswith("frustrating")
    chosen = listener.listen(probe(video, 1), track_chosen=True)
    assert (chosen.words, chosen.mixed_track, chosen.voice.utterances()) == ([], None, [])


@pytest.mark.needs("ffmpeg")
def test_a_failed_download_keeps_the_voice(narration, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    listener = Listener(model="nobody/whisper")
    assert listener.listen(probe(narration), transcribe=False).complete
    speech = listener.listen(probe(narration))
    assert speech.voice.utterances() and not speech.words and not speech.complete
    assert "nobody/whisper: could not be downloaded" in speech.notices[0]


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize("stage", ["Listening", "Preparing Whisper", "Transcribing"])
def test_the_progress_hook_stops_every_stage(stage, listener, narration, tmp_path, monkeypatch):
    def stop(name, done, total):
        if name == stage:
            raise KeyboardInterrupt

    if stage == "Preparing Whisper":
        monkeypatch.setenv("GATCARU_CACHE", str(tmp_path))
        listener = Listener()
    with pytest.raises(KeyboardInterrupt):
        listener.listen(probe(narration), progress=stop)
    assert not list(tmp_path.glob("models/*"))


@pytest.mark.needs("ffmpeg")
def test_a_named_whisper_works_with_a_cache_that_cannot_be_written(narration, monkeypatch):
    monkeypatch.setenv("GATCARU_CACHE", str(narration / "below a file"))
    speech = Listener(model="openai/whisper-tiny", language="English").listen(probe(narration))
    assert plain(speech.words).endswith("frustrating")


@pytest.mark.needs("ffmpeg")
def test_later_runs_import_neither_torch_nor_transformers(listener, narration):
    listener.listen(probe(narration))  # The first run converts Whisper.
    code = (
        "import sys, pathlib; from gatcaru.speech.listener import Listener, probe;"
        "assert Listener().listen(probe(pathlib.Path(sys.argv[1]))).words;"
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, narration], check=True, cwd=made.ROOT)
