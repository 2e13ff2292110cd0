"""Edits, their history, and saving."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gatcaru
from gatcaru.errors import GatcaruError
from gatcaru.jobs.save import Summary
from gatcaru.summary import Record, Video
from gatcaru.web import edits
from gatcaru.web.draft import Draft
from tests import made
from tests.web.results import Tab, said_in, serve, summary_of

TIME = st.integers(0, 130).map(lambda tenths: tenths / 10)
EDIT = st.one_of(
    st.builds(edits.Keep, at_s=TIME),
    st.builds(edits.Split, at_s=TIME),
    st.builds(edits.Move, at_s=TIME, start_s=TIME | st.none(), end_s=TIME | st.none()),
    st.builds(edits.KeepSpan, start_s=TIME, end_s=TIME),
    st.builds(edits.SetCaption, at_s=TIME, text=st.just("Mine.")),
)


def change_file(folder, **values):
    path = folder / "summary.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | values))


@given(st.lists(EDIT, max_size=8))
def test_after_any_edits_scenes_tile_speech_follows_and_undo_goes_back(asked):
    draft = Draft.of(Record(**dict(summary_of(Path("film.mp4")))), "")
    states = [draft.record.model_dump()]
    for edit in asked:
        with suppress(GatcaruError):
            edit.apply(record := draft.editable())
            if (draft := draft.changed(record)).record.model_dump() != states[-1]:
                states.append(draft.record.model_dump())
    scenes = draft.record.scenes
    assert [0, *(s.end_s for s in scenes)] == [*(s.start_s for s in scenes), 12]
    assert all(s.speech == said_in(*s.span) and s.start_s <= s.still_s < s.end_s for s in scenes)
    draft = Draft.model_validate(json.loads(json.dumps(draft.model_dump())))
    for state in reversed(states[:-1]):
        draft, _ = draft.stepped(forward=False)
        assert draft.record.model_dump() == state
    assert not draft.unsaved and not draft.undo
    for state in states[1:]:
        draft, _ = draft.stepped(forward=True)
        assert draft.record.model_dump() == state


def test_what_a_kept_scene_gives_up_leaves_the_cut_even_beside_another_kept_one(tab):
    tab.edit("keep", at_s=4, selected=True)
    tab.edit("move", at_s=4, start_s=4)
    assert tab.kept == [(0, 3), (4, 5.4), (5.4, 9)]
    tab.edit("move", at_s=6, end_s=10)
    assert tab.kept[-1] == (5.4, 10) and tab.draft["scenes"][-1]["score"] == 1


def test_a_scene_stays_within_its_own_file():
    record = summary_of(Path("clips"))
    record.sources = [Video(path="a.mp4", duration_s=5.4), Video(path="b.mp4", duration_s=6.6)]
    edits.Move(kind="move", at_s=6, start_s=1).apply(record)
    assert record.clips == [(0, 3), (5.4, 9)]
    edits.Move(kind="move", at_s=6, start_s=7).apply(record)
    assert [scene.start_s for scene in record.scenes] == [0, 3, 5.4, 7, 9]


def test_saving_writes_what_render_would_and_nothing_of_a_dropped_part(tab, folder, tmp_path):
    tab.edit("move", at_s=1, start_s=2)
    tab.edit("split", at_s=7)
    tab.edit("keep", at_s=8, selected=False)
    tab.edit("caption", at_s=6, text="Grandma waves.")
    tab.edit("title", of="cut_chapters", start_s=0, text="Our day")
    assert tab.run("save", export=["srt", "chapters"]).get("error") is None
    assert not tab.draft["unsaved"] and not tab.draft["conflict"]
    assert [made.shot_of(f) for _, f in made.frames_of(folder / "summary.mp4")] == [0] * 25 + [
        2
    ] * 40
    shared = {p.name: p.read_bytes() for p in folder.glob("[!.]*") if p.suffix != ".json"}
    told = b"".join(shared.values()).lower()
    assert all(word in told for word in (b"charlie", b"golf", b"grandma", b"our day"))
    assert not any(word in told for word in (b"bravo", b"hotel", b"heron"))
    assert tab.get("files/captions.srt").data == shared["captions.srt"]

    gatcaru.render(copy := shutil.copytree(folder, tmp_path / "again"))
    assert shared == {name: (copy / name).read_bytes() for name in shared}
    assert tab.do("undo")["unsaved"] and not tab.do("redo")["unsaved"]


def test_the_text_follows_the_scenes_until_it_is_the_users(tab):
    assert "heron" in tab.get("text").json["text"]
    tab.edit("keep", at_s=1, selected=False)
    assert "heron" not in tab.get("text").json["text"]
    tab.edit("text", text="Our")
    tab.edit("text", text="Our day.", merge=True)
    tab.edit("keep", at_s=1, selected=True)
    assert tab.get("text").json["text"] == "Our day."
    tab.do("undo"), tab.do("undo")
    assert "tram" in tab.get("text").json["text"]


def test_edits_and_their_history_outlive_the_server(tab, folder):
    before = (folder / "summary.json").read_bytes()
    tab.edit("keep", at_s=10, selected=True)
    again = Tab(serve(folder), folder)
    assert again.kept == [(0, 3), (5.4, 9), (9, 12)] and again.draft["unsaved"]
    assert not again.do("undo")["unsaved"] and (folder / "summary.json").read_bytes() == before


def test_a_tab_that_is_out_of_date_changes_nothing(tab, folder):
    other = Tab(serve(folder.parent), folder)
    tab.edit("caption", at_s=1, text="First.")
    late = other.post("edit", edit={"kind": "caption", "at_s": 1, "text": "Second."})
    assert late.status_code == 409 and "another tab" in late.json["error"]
    assert "another tab" in other.run("save")["error"]
    assert other.draft["scenes"][0]["caption"] == "First."


def test_a_draft_without_edits_follows_the_file(tab, folder):
    change_file(folder, text="By hand.")
    assert tab.post("edit", edit={"kind": "text", "text": "Mine."}).status_code == 409
    assert tab.get("text").json["text"] == "By hand." and not tab.get("draft").json["conflict"]


@pytest.mark.parametrize("keep", ["mine", "file"])
def test_a_conflict_with_the_command_line_loses_neither_side(keep, tab, folder):
    tab.edit("text", text="In the tab.")
    change_file(folder, text="By hand.")
    assert "changed elsewhere" in tab.run("save")["error"] and tab.draft["conflict"]
    assert not tab.do("resolve", keep=keep)["conflict"]
    if keep == "file":
        assert tab.get("text").json["text"] == "By hand." and not tab.draft["unsaved"]
        tab.do("undo")
    else:
        assert Summary.load(folder / "summary.edited-1.json").text == "By hand."
    assert "error" not in tab.run("save")
    assert Summary.load(folder / "summary.json").text == "In the tab."


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"kind": "split", "at_s": 3}, "already starts"),
        ({"kind": "move", "at_s": 1, "end_s": 0}, "must end after"),
        ({"kind": "keep", "at_s": float("nan"), "selected": True}, "at_s"),
        ({"kind": "title", "of": "cut_chapters", "start_s": 0, "text": " "}, "needs a title"),
        ({"kind": "rename"}, "rename"),
    ],
)
def test_a_bad_edit_is_explained_and_changes_nothing(edit, words, tab):
    response = tab.post("edit", edit=edit)
    assert response.status_code == 400 and words in response.json["error"]
    assert tab.get("draft").json == tab.draft


def test_a_broken_summary_spoils_only_its_own_row(folder):
    (shutil.copytree(folder, folder.with_name("broken")) / "summary.json").write_text("{")
    broken, whole = serve(folder.parent).get("/secret/videos").json["videos"]
    assert "Mend the JSON" in broken["error"] and whole["cut_s"] == pytest.approx(6.6)


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(GatcaruError, match="holds no results"):
        serve(tmp_path)
