"""Each layer of the cache spares its work, and changes no result."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest

import gatcaru
from gatcaru.analysis import cache
from gatcaru.checkpoint import Checkpoint
from tests import made


class ShotNamer:
    key = "1"

    def __init__(self):
        self.seen = 0

    def describe(self, scenes):
        for stills in scenes:
            self.seen += 1
            yield f"Shot {made.shot_of(stills[0])}."


def test_another_model_or_captioner_decodes_nothing_again(film, quick, tmp_path, monkeypatch):
    first = quick.summarize(film)
    for name in ("analysis.analyser.analyse", "speech.listener.Listener.listen"):
        monkeypatch.setattr(f"gatcaru.{name}", lambda *_, **__: pytest.fail("decoded again"))
    assert gatcaru.summarize(film, captioner="none", speech=False) == first

    shipped = Checkpoint.load()
    flipped = {k: -x if ".ridge." in k or "/ridge." in k else x for k, x in shipped.weights.items()}
    replace(shipped, weights=flipped, key="other").save(tmp_path)
    namer = ShotNamer()
    other = gatcaru.Summarizer(tmp_path, captioner=namer, speech=False)
    summary = other.caption(film)
    assert not np.allclose(summary.scores.values, first.scores.values, atol=0.05)
    assert [scene.caption for scene in summary.scenes][:2] == ["Shot 0.", "Shot 1."]
    seen = namer.seen
    assert other.caption(film) == summary and namer.seen == seen


def test_a_changed_video_or_a_damaged_entry_is_analysed_again(film, quick, own_cache, tmp_path):
    video = shutil.copy(film, tmp_path / "a.mp4")
    first = quick.summarize(video)
    for path in own_cache.glob("analyses/*"):
        path.write_bytes(path.read_bytes()[:-9] + bytes(range(9)))
    assert quick.summarize(video) == first
    made.write_video(video, [made.picture(0)] * 50)
    assert quick.summarize(video).video.duration_s == 2


def test_features_that_were_used_longest_ago_are_dropped_first(tmp_path, monkeypatch):
    monkeypatch.setenv("GATCARU_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "CACHE_BYTES", 250)
    (tmp_path / "analyses").mkdir()
    for age, name in enumerate(["features-new", "features-old", "transcript-oldest"]):
        (path := tmp_path / f"analyses/{name}.safetensors").write_bytes(bytes(100))
        os.utime(path, (1000 - age, 1000 - age))
    cache.trim_cache()
    assert {p.stem for p in tmp_path.glob("analyses/*")} == {"features-new", "transcript-oldest"}


def test_whatever_adds_to_the_cache_trims_it(tmp_path, monkeypatch):
    monkeypatch.setenv("GATCARU_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "CACHE_BYTES", 25_000)
    monkeypatch.setattr(cache, "_TRIM_EVERY_S", 0)
    layer = cache.Layer("rows", lambda rows: ({}, {"rows": rows}), lambda _, x: x["rows"])
    for key in range(9):
        layer.save(key, np.zeros(10_000, np.uint8))
    assert len(list(tmp_path.glob("analyses/*.safetensors"))) == 3 and layer.load(8) is not None
