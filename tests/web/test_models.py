"""What the app asks of the models."""

import threading

import numpy as np
import pytest

from gatcaru.jobs.summarizer import Summarizer
from gatcaru.search.hits import Hit
from gatcaru.web.models import ModelPool
from tests import made
from tests.web.results import Tab, said_in, serve, summary_of


class Tints:
    """A captioner that names a scene's tint, once it is allowed to."""

    def __init__(self):
        self.allowed = threading.Event()

    def describe(self, scenes):
        self.allowed.wait()
        return [f"Tint {made.shot_of(np.asarray(stills[0]))}." for stills in scenes]


def test_a_newly_kept_scene_gets_a_caption_that_is_neither_an_edit_nor_a_label(folder):
    tab = Tab(serve(folder, ModelPool(captioner := Tints())), folder)
    tab.edit("keep", at_s=10, selected=True)
    revision = tab.edit("keep", at_s=1, selected=False)["revision"]  # Editing goes on meanwhile.
    captioner.allowed.set()
    assert tab.wait("caption")["result"] == []
    last = tab.draft["scenes"][-1]
    assert (last["caption"], last["own_caption"]) == ("Tint 3.", False)
    assert tab.draft["revision"] == revision and tab.kept == [(5.4, 9), (9, 12)]


def test_a_new_length_keeps_the_users_words_and_can_be_undone(tab):
    tab.edit("caption", at_s=4, text="Mine.")
    before = tab.edit("text", text="Our day.")["scenes"]
    assert "is not a length" in tab.post("choose", length="soon").json["error"]
    assert "error" not in tab.run("choose", length="3s")
    assert 2 < sum(end_s - start_s for start_s, end_s in tab.kept) <= 3.001
    scenes = tab.draft["scenes"]
    assert all(s["speech"] == said_in(s["start_s"], s["end_s"]) for s in scenes)
    assert [s["caption"] for s in scenes if s["own_caption"]] == ["Mine."]
    assert tab.get("text").json["text"] == "Our day." and tab.do("undo")["scenes"] == before


def test_searches_share_one_summarizer_and_a_hit_can_be_kept(tab, film, monkeypatch):
    asked = []

    def find(self, text, videos, top):
        asked.append(self)
        return [Hit(film, 10, 11, 0.9, "picture")]

    monkeypatch.setattr(Summarizer, "find", find)
    [hit], _ = (tab.run("search", text=text)["result"] for text in ("a flash", "a tram"))
    tab.edit("keep_span", start_s=hit["start_s"], end_s=hit["end_s"])
    assert asked[0] is asked[1] and tab.kept[-1] == (10, 11)


@pytest.mark.parametrize(
    ("stored", "given", "used"),
    [
        ("http://127.0.0.1:9/v1#m", None, "none"),
        ("http://127.0.0.1:9/v1#m", "vlm", "vlm"),
        ("MyOwnClass", None, "none"),
        ("owner/model", None, "owner/model"),
    ],
)
def test_a_server_that_only_the_file_names_is_not_used(stored, given, used, film):
    assert ModelPool(given).captioner_for(summary_of(film, captioner=stored)) == used
