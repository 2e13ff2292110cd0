import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatcaru.summary import Chapter, Record
from gatcaru.text.derive import accept_captions, refresh
from tests.text.records import holiday, record_of

TEXT = "A dog runs on a beach. “We came here every summer.” A chef slices onions in a kitchen. A train crosses a bridge."


@pytest.fixture
def record():
    made = holiday()
    assert refresh(made) == []
    return made


def chapters(record):
    return [(chapter.start_s, chapter.title) for chapter in record.cut_chapters]


def reopened(record):
    return Record.model_validate_json(record.to_json())


def test_the_text_and_the_chapters_are_of_the_kept_scenes(record):
    assert record.text == TEXT
    assert chapters(record) == [
        (0, "Dog runs on a beach"),
        (12, "Chef slices onions in a kitchen"),
        (24, "Train crosses a bridge"),
    ]


def test_without_a_kept_scene_the_text_is_of_them_all(record):
    for scene in record.scenes:
        scene.selected = False
    refresh(record)
    assert "safe" in record.text and "marmalade" in record.text and record.cut_chapters == []


@given(st.lists(st.lists(st.booleans(), min_size=4, max_size=4).filter(any), max_size=4))
def test_any_edits_leave_only_the_kept_scenes_and_then_nothing_changes(edits):
    record = holiday()
    refresh(record)
    for kept in edits:
        for scene, selected in zip(record.scenes, kept, strict=True):
            scene.selected = selected
        refresh(record)
        titles = " ".join(chapter.title for chapter in record.cut_chapters)
        for words in (record.text, titles):
            assert [w in words for w in ("beach", "onions", "stands", "bridge")] == kept
        assert ("marmalade" in record.text) == kept[2]
        again = reopened(record)
        assert refresh(again) == [] and again == record


def test_half_a_sentence_in_a_deselected_scene_is_gone():
    record = record_of(
        (None, "The treasure is buried under", True), (None, "the old lighthouse.", False)
    )
    refresh(record)
    assert record.text == "“The treasure is buried under…”"


@pytest.mark.parametrize("field", ["caption", "speech"])
def test_an_edit_reaches_a_full_text_and_stays_there(field):
    lines = [f"Turbine number{n} powers generator{n} and heats boiler{n} daily." for n in range(40)]
    record = record_of(*[("A man talks.", line, True) for line in lines], language="en")
    refresh(record)
    setattr(record.scenes[30], field, "It is Rex.")
    refresh(record)
    assert "It is Rex." in record.text
    record = reopened(record)
    record.scenes[0].selected = False
    refresh(record)
    assert "It is Rex." in record.text


def test_a_caption_that_a_model_adds_later_is_no_edit():
    lines = [f"Turbine n{n}blade powers n{n}motor and heats n{n}boiler daily." for n in range(40)]
    record = record_of(*[(None, line, True) for line in lines], language="en")
    refresh(record)
    record.scenes[3].caption = "A man talks."
    accept_captions(record, [record.scenes[3]])
    refresh(record)
    assert "A man" not in record.text


def test_the_users_text_stays_until_it_is_emptied(record):
    record.text = "Our summer."
    for index in (0, 1):
        record.scenes[index].selected = False
        assert "your own" in refresh(record)[0]
        record = reopened(record)
        assert record.text == "Our summer."
    record.text = ""
    assert refresh(record) == [] and record.text == "A train crosses a bridge."


def test_the_users_title_moves_with_its_scenes_and_goes_with_them(record):
    record.cut_chapters[2].title = "Going home"
    record.scenes[0].selected = False
    refresh(record)
    assert chapters(record) == [(0, "Chef slices onions in a kitchen"), (12, "Going home")]
    record = reopened(record)
    record.scenes[2].selected = True
    refresh(record)
    assert chapters(record)[1:] == [(12, "Safe stands open"), (24, "Going home")]
    record.scenes[3].selected = False
    refresh(record)
    assert chapters(record)[1:] == [(12, "Safe stands open")]


def test_a_chapter_that_the_user_added_stays(record):
    record.cut_chapters.append(Chapter(start_s=30, title="The far bank"))
    record.scenes[1].selected = False
    refresh(record)
    assert chapters(record)[-1] == (18, "The far bank")


def test_too_short_a_part_of_the_cut_starts_no_chapter():
    captions = [f"A {name} waits." for name in "dog cat horse goat llama zebra tiger".split()]
    record = record_of(*[(caption, None, True) for caption in captions], scene_s=4.0)
    refresh(record)
    assert [chapter.start_s for chapter in record.cut_chapters] == [0, 12]


def format_1(text):
    return holiday().model_copy(update={"text": text, "words": [], "chapters": []})


def test_an_unedited_text_of_format_1_stays_as_it_was():
    old = "“We came here every summer.” A dog runs on a beach. A chef slices onions in a kitchen. A train crosses a bridge."
    record = format_1(old)
    assert refresh(record) == [] and record.text == old
    record.scenes[0].selected = False
    refresh(record)
    assert "summer" not in record.text


@pytest.mark.parametrize(
    ("index", "field", "value", "gone", "new"),
    [
        (0, "selected", False, "summer", "chef"),
        (1, "caption", "Grandma cooks.", "chef", "Grandma cooks."),
        (1, "caption", None, "chef", "train"),
        (0, "speech", "We came here every winter.", "summer", "winter"),
        (1, "speech", "Pass me the sharp knife.", "nothing", "knife"),
        (0, "speech", "Every summer we came here.", "We came", "Every summer"),
        (2, "selected", True, "nothing", "safe"),
    ],
)
def test_a_made_text_of_format_1_follows_an_edit(index, field, value, gone, new):
    record = format_1(TEXT)
    setattr(record.scenes[index], field, value)
    refresh(record)
    assert gone not in record.text and new in record.text


@pytest.mark.parametrize(
    "text", ["Our summer.", "A film of our summer.", f"{TEXT} Filmed by Ann.", "“Carpe diem.”"]
)
def test_a_users_text_of_format_1_stays(text):
    record = format_1(text)
    for index in (0, 1):
        record.scenes[index].selected = False
        refresh(record)
        assert record.text == text
