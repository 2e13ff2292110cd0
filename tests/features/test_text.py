import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gatcaru
from gatcaru.config.features import SENTENCE_ENCODER, VGG16, FeatureConfig
from gatcaru.data.store import Store
from gatcaru.features.text import TextEncoder, speech_streams
from gatcaru.hub import REVISIONS
from gatcaru.streams import Streams, even_edges
from gatcaru.times import Cue


def test_sentences_lie_on_steps_by_the_time_that_they_cover():
    cues = [Cue(1, 5, "long"), Cue(2, 3, "short"), Cue(30, 31, "past the end")]
    streams = speech_streams(even_edges(8, 2), cues, np.eye(3), [9, 1, 5])
    assert streams["speech"].tolist() == [[0.5, 0, 0], [1, 0.5, 0], [0.5, 0, 0], [0, 0, 0]]
    half = [0.5, np.log(10) / 2, np.log(5) / 2, np.log(10)]
    both = [1, (np.log(10) + np.log(2) / 2) / 1.5, (np.log(5) + np.log(2) / 2) / 1.5, np.log(10)]
    np.testing.assert_allclose(streams["speaking"], [half, both, half, [0] * 4], rtol=1e-6)


@given(st.lists(st.tuples(st.integers(-20, 120), st.integers(0, 60)), max_size=6))
def test_each_sentence_is_counted_for_as_long_as_it_is_within_the_video(tenths):
    cues = [Cue(start / 10, (start + length) / 10, "a") for start, length in tenths]
    edges_s = even_edges(9.3, 2)
    streams = speech_streams(edges_s, cues, np.eye(len(cues)), [3] * len(cues))
    within = [max(0, min(cue.end_s, 9.3) - max(cue.start_s, 0)) for cue in cues]
    assert bool(streams) == any(within)
    if streams:
        np.testing.assert_allclose(np.diff(edges_s) @ streams["speech"], within, atol=0.01)


def test_no_text_model_loads_without_words(monkeypatch):
    monkeypatch.setattr("gatcaru.text.embedding.fetch", None)
    monkeypatch.setattr("gatcaru.features.siglip.fetch", None)
    streams = Streams(even_edges(4, 2), {"semantic": np.ones((2, 768))})
    assert TextEncoder(FeatureConfig(siglip=True)).add(streams, [], " ").shapes == streams.shapes
    deaf = TextEncoder(FeatureConfig(speech="none"))
    assert deaf.add(streams, [Cue(0, 1, "Hello.")], "A title").shapes == streams.shapes


def test_prepare_reads_subtitles_or_a_named_transcript_and_records_revisions(film, tmp_path):
    video = tmp_path / "film.mp4"
    video.write_bytes(film.read_bytes())
    named = tmp_path / "words.srt"
    named.write_text("1\n00:00:04,000 --> 00:00:07,000\nThe bridge opens at noon.\n")
    rows = [
        {"id": "named", "video": video, "transcript": named},
        {"id": "alone", "transcript": named, "duration_s": 10},
        {"id": "beeps", "video": video},
    ]
    store = Store(
        gatcaru.prepare(gatcaru.write_manifest(tmp_path / "m.jsonl", rows), tmp_path / "s")
    )
    assert store.streams("named").arrays["speaking"][:, 0] == pytest.approx([0, 0, 1, 0.5, 0, 0])
    assert store.streams("alone").shapes == {"speech": [384], "speaking": [4]}
    assert len(store.streams("alone")) == 5 and "speech" not in store.streams("beeps").arrays
    assert dict(store.features.revisions) == {n: REVISIONS[n] for n in (VGG16, SENTENCE_ENCODER)}
    assert gatcaru.prepare(tmp_path / "m.jsonl", tmp_path / "s").count("unchanged") == 3


def test_a_recorded_revision_is_the_one_that_is_fetched(monkeypatch):
    def fetch(name, revision):
        raise RuntimeError(f"{name}@{revision}")

    monkeypatch.setattr("gatcaru.text.embedding.fetch", fetch)
    encoder = TextEncoder(FeatureConfig(revisions=((SENTENCE_ENCODER, "abc"),)))
    with pytest.raises(RuntimeError, match="L12-v2@abc"):
        encoder.add(Streams(even_edges(4, 2), {}), [Cue(0, 1, "Hello.")])


def test_settings_agree_unless_a_stream_that_both_have_differs():
    def agree(one, other):
        return one.including(other) == other.including(one)

    old = FeatureConfig.stored({"step_s": 2.0})
    new = FeatureConfig(siglip=True, phrases=("a",), revisions=((VGG16, "1"),))
    assert old.speech == "none" and agree(old, new)
    for change in (
        {"size": 96},
        {"speech": "a/b"},
        {"phrases": ("b",)},
        {"revisions": ((VGG16, "2"),)},
    ):
        assert not agree(new, new.model_copy(update=change))
