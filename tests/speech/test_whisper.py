from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gatcaru.hub import fetch
from gatcaru.media.sound import read_sound
from gatcaru.progress import silent
from gatcaru.speech.conversion import converted
from gatcaru.speech.decoding import without_loops
from gatcaru.speech.listener import DEFAULT_MODEL
from gatcaru.speech.timing import fit_to_phrases, join_tokens, join_windows
from gatcaru.speech.voice import STEP_S, Voice
from gatcaru.speech.whisper import Whisper
from gatcaru.speech.windows import Window, pack_windows
from gatcaru.times import Cue


def test_the_input_and_the_encoder_agree_with_transformers(data):
    from transformers import WhisperFeatureExtractor, WhisperModel

    samples, folder = read_sound(data / "clips/narrated.mp4")[: 16000 * 20], fetch(DEFAULT_MODEL)
    inputs = WhisperFeatureExtractor.from_pretrained(folder)(
        samples, sampling_rate=16000, return_tensors="pt"
    )
    encoder = WhisperModel.from_pretrained(folder).encoder.requires_grad_(False)
    expected = encoder(inputs.input_features).last_hidden_state.numpy()
    with converted(DEFAULT_MODEL, silent) as own:
        found = Whisper(own, "cpu").encode([samples]).states
    assert np.linalg.norm(found - expected) < 0.08 * np.linalg.norm(expected)


def test_a_gpu_that_cannot_be_driven_leaves_the_work_to_the_cpu(monkeypatch, caplog):
    monkeypatch.setattr("ctranslate2.get_cuda_device_count", lambda: 1)
    with converted(DEFAULT_MODEL, silent) as folder:
        encoded = Whisper(folder, "cuda:99").encode([np.zeros(9, np.float32)])
    assert encoded.states.shape == (1, 1500, 512)
    assert "runs on the CPU" in caplog.text


@given(st.lists(st.tuples(st.integers(0, 300), st.integers(30, 2500)), max_size=8))
def test_windows_hold_all_the_speech_once(runs):
    chances = np.array([x for pause, said in runs for x in [0.0] * pause + [1.0] * said])
    windows = pack_windows(Voice(chances, 60 * chances - 80))
    assert all(0 < sum(b - a for a, b in window.spans) <= 30 for window in windows)
    heard = np.zeros(len(chances))
    for start_s, end_s in (span for window in windows for span in window.spans):
        heard[round(start_s / STEP_S) : round(end_s / STEP_S)] += 1
    assert (chances <= heard).all() and (heard <= 1).all()


def test_a_window_ends_in_the_longest_pause():
    chances = np.ones(int(70 / STEP_S))
    for start_s, end_s in [(25, 25.8), (28, 28.2)]:
        chances[int(start_s / STEP_S) : int(end_s / STEP_S)] = 0
    assert 25.2 < pack_windows(Voice(chances, 60 * chances - 80))[0].spans[-1][1] < 25.6


def test_a_word_after_a_pause_starts_with_the_voice():
    window = Window([(10, 13), (40, 43)])
    words = window.place([Cue(0, 0.9, " If"), Cue(0.9, 2.4, " something"), Cue(2.4, 4, " then")])
    fitted = fit_to_phrases(words, [(10.6, 12.4), (40.6, 42)])
    assert [(word.start_s, word.end_s) for word in fitted[::2]] == [(10.6, 10.9), (40.6, 41)]
    assert all(before.end_s <= after.start_s for before, after in pairwise(fitted))


def test_a_windows_edge_does_not_end_a_sentence():
    texts = ["we saw it in school.", "which helps, for example,", "We think.", "", "Go,", "Paris"]
    windows = [[Cue(0, 0, f" {word}") for word in text.split()] for text in texts]
    text = "".join(word.text for word in join_windows(windows))
    assert text == " we saw it in school which helps, for example, we think. Go, Paris"


def test_a_loop_is_said_once_and_a_repeated_word_stays():
    assert without_loops([1, 2, *[3, 4, 5] * 30, 6]) == [1, 2, 3, 4, 5, 6]
    assert without_loops([7, 8] * 5) == [7, 8] * 5


def test_tokens_become_words_even_within_a_character():
    tokens = ["ĠCaf", "Ã", "©", ",", "Ġ", "æĹ", "¥", "æľ¬"]
    assert list(join_tokens(tokens, range(9))) == [
        Cue(0, 3, " Café,"),
        Cue(4, 7, " 日"),
        Cue(7, 8, "本"),
    ]
