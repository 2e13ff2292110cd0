import base64
import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from gatcaru.analysis.captioning import SceneCaptioner
from gatcaru.analysis.shots import detect_shots
from gatcaru.analysis.stills import scene_stills
from gatcaru.captions.request import QUESTION
from gatcaru.captions.table import check_captioner
from gatcaru.checkpoint import Checkpoint
from gatcaru.errors import DownloadError, GatcaruError, SetupError
from gatcaru.media.source import probe
from tests import made
from tests.text.server import completion, serving


class Counter:
    """Describes its nth scene as `form` says, and keeps what it was shown."""

    key = "1"

    def __init__(self, form="Scene{n}."):
        self.form, self.shown = form, []

    def describe(self, scenes):
        for stills in scenes:
            self.shown.append(stills)
            yield self.form.format(n=len(self.shown), shot=made.shot_of(stills[0]))


def slide(text):
    picture = Image.new("RGB", (320, 180), "white")
    ImageDraw.Draw(picture).text((20, 20), text, "black", font_size=16)
    return np.array(picture)


@pytest.fixture(scope="module")
def checkpoint():
    return Checkpoint.load()


@pytest.fixture
def describe(checkpoint, tmp_path):
    """Makes a video of frames, five a second, and gives a function that captions its spans."""

    def watch(frames):
        shots = detect_shots(probe(made.write_video(tmp_path / "video.mp4", frames, fps=5)))

        def captions(captioner, spans, known):
            chosen = SceneCaptioner(captioner, checkpoint=checkpoint, own_model=False)
            return chosen.captions(
                shots.source, shots.statistics, shots.unusable, None, spans, known
            )

        return captions

    return watch


def test_the_default_follows_the_model(checkpoint):
    wordless = replace(checkpoint, vocabulary=[])
    cases = [(checkpoint, False), (checkpoint, True), (wordless, True)]
    names = [SceneCaptioner(None, checkpoint=c, own_model=own).name for c, own in cases]
    assert names == ["vlm", "bicaru", "vlm"]
    with pytest.raises(SetupError, match="not trained on captions"):
        SceneCaptioner("bicaru", checkpoint=wordless, own_model=True)


@pytest.mark.parametrize("wrong", ["vml", Counter, 3])
def test_what_is_no_captioner_is_refused(wrong):
    with pytest.raises(GatcaruError, match=r"no captioner|not a captioner"):
        check_captioner(wrong)


def test_a_folders_key_follows_its_weights(tmp_path):
    keys = set()
    for content in (b"one", b"two"):
        (tmp_path / "model.safetensors").write_bytes(content)
        keys.add(check_captioner(str(tmp_path)).key)
    assert len(keys) == 2


def test_a_standing_slide_is_described_once_and_a_changed_digit_anew(describe):
    frames = [slide("Step 1")] * 20 + [slide("Step 2")] * 10 + [0 * slide("")] * 10
    spans = [(0, 2), (2, 4), (4, 6), (6, 8)]
    captions = describe(frames)(Counter('It reads "{n}".'), spans, {})
    assert captions == ['It reads "1".', 'It reads "1".', 'It reads "2".', "The screen is black."]


def test_a_shared_caption_never_comes_from_a_scene_that_was_not_asked_for(describe):
    frames = [made.picture(shot, frame / 20) for frame, shot in enumerate([0] * 20 + [1] * 10)]
    captions, counter, known = describe(frames), Counter("Hills in fog, take {n}."), {}
    first, second, third = (f"Hills in fog, take {n}." for n in (1, 2, 3))
    assert captions(counter, [(0, 2), (2, 4), (4, 6)], known) == [first, first, third]
    assert captions(counter, [(2, 4)], known) == [second] and len(counter.shown) == 3


def test_a_reading_that_stops_early_is_the_same_slide(describe):
    counter, readings = Counter(), ['It reads "Maths 1".', 'It reads "Maths".', 'It reads "Art".']
    counter.describe = lambda scenes: readings
    captions = describe([slide(text) for text in "ABC" for _ in range(5)])
    assert captions(counter, [(0, 1), (1, 2), (2, 3)], {}) == [readings[n] for n in (0, 0, 2)]


def test_an_object_without_a_key_is_not_cached(describe):
    counter, known = Counter("Shot {shot}."), {}
    counter.key = None
    assert describe([made.picture(2)] * 5)(counter, [(0, 1)], known) == ["Shot 2."] and not known


@pytest.mark.parametrize("written", [None, "ab", [], ["a"], ["a", 2], ["a", "b", "c"]])
def test_an_object_must_give_one_string_a_scene(describe, written):
    counter = Counter()
    counter.describe = lambda scenes: written
    with pytest.raises(GatcaruError, match="one string for each scene"):
        describe([made.picture(0)] * 5 + [made.picture(1)] * 5)(counter, [(0, 1), (1, 2)], {})


@pytest.mark.parametrize("blur", [ImageFilter.GaussianBlur(2), ImageFilter.BoxBlur((4, 0))])
@pytest.mark.parametrize("sharp", [range(1, 4), range(17, 20), range(26, 29)])
def test_the_sharp_frame_of_a_blurred_scene_is_the_one_shown(tmp_path, blur, sharp):
    from skimage import data

    cat = Image.fromarray(data.chelsea()).resize((384, 256))
    frames = [np.array(cat if n in sharp else cat.filter(blur)) for n in range(30)]
    video = made.write_video(tmp_path / "cat.mp4", frames, fps=10)
    ((still,),) = scene_stills(video, [(0, 3)])
    to_sharp, to_blurred = (np.abs(still - frames[n].astype(int)).mean() for n in (sharp[0], 10))
    assert to_sharp < to_blurred


def test_spans_may_overlap_and_come_in_any_order(tmp_path):
    frames = [made.picture(shot) for shot in (1, 3, 5) for _ in range(30)]
    video = made.write_video(tmp_path / "video.mp4", frames, fps=5)
    scenes = scene_stills(video, [(12, 18), (0, 12), (0, 4), (6, 12)])
    assert [[*map(made.shot_of, stills)] for stills in scenes] == [[5], [1, 3], [1], [3]]


def test_a_server_gets_the_request_and_the_frame_and_its_failure_keeps_what_was_written(describe):
    captions, known = describe([made.picture(3)] * 5 + [made.picture(1)] * 5), {}
    with serving(completion("The image shows a field."), (500, {}, {})) as server:
        url = f"{server.url}?key=very-secret#llava"
        with pytest.raises(DownloadError) as failure:
            captions(url, [(0, 1), (1, 2)], known)
    picture, question = server.requests[0].body["messages"][0]["content"]
    sent = Image.open(io.BytesIO(base64.b64decode(picture["image_url"]["url"].split(",")[1])))
    assert made.shot_of(np.array(sent)) == 3 and question["text"] == QUESTION
    assert list(known.values()) == ["A field."]
    assert "secret" not in f"{failure.value} {known} {check_captioner(url).name}"
