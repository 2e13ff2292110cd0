import numpy as np
import pytest
import torch

from gatcaru.config import load_config
from gatcaru.nn import HEADS
from gatcaru.nn.batch import collate
from gatcaru.nn.context import context_streams
from gatcaru.streams import Streams, Window

SHAPES = {"picture": (32,), "sound": (32,), "speech": (32,)}


def videos(count, steps, strengths, seed=0):
    """Batches of one video, in which each stream carries the target with the given strength."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        target = rng.normal(size=steps)
        arrays = {
            name: rng.normal(size=(steps, 32)) + strength * target[:, None]
            for name, strength in strengths.items()
        }
        window = Window(Streams(np.arange(steps + 1.0), arrays), steps, target)
        yield collate([window], SHAPES, torch.device("cpu"))


def fitted(name, batches):
    torch.manual_seed(0)
    config = load_config(None, ["model.context_streams=[picture,speech]"])
    head = HEADS[name](SHAPES, config).eval()
    head.fit(batches)
    return head


@pytest.mark.parametrize("name", ["gatcaru", "linear"])
def test_videos_with_other_streams_do_not_change_a_films_scores(name):
    films = list(videos(8, 40, {"picture": 0.1, "sound": 0.05}))
    talks = list(videos(16, 300, {"speech": 1.0}, seed=1))
    together = fitted(name, films + talks)
    torch.testing.assert_close(together(films[0]), fitted(name, films)(films[0]))
    torch.testing.assert_close(together(talks[0]), fitted(name, talks)(talks[0]))


def test_a_stream_is_compared_with_the_others_on_its_own_videos():
    films = list(videos(8, 100, {"picture": 0.15, "sound": 0, "speech": 0}))
    talks = list(videos(16, 300, {"speech": 1.0}, seed=1))
    alone, together = (fitted("gatcaru", batches).scales for batches in (films, films + talks))
    torch.testing.assert_close(together["of_picture"], alone["of_picture"])
    assert together["of_sound"].mean() < 0.3 * together["of_picture"].mean()
    assert alone["of_speech"].mean() < 0.3 * together["of_speech"].mean()


def test_every_training_video_gets_a_context():
    shapes = {"sound": (8,), "a": (64,), "b": (64,), "pixels": (3, 9, 9), "speech": (64,)}
    assert context_streams(shapes) == ("a",)
    assert context_streams(shapes, [["a", "b"], ["a", "speech"]]) == ("a", "speech")
    assert context_streams(shapes, [["a"], ["sound", "b"], ["pixels"]]) == ("a", "b")
    assert context_streams(shapes, [["a", "b"]], known=["b"]) == ("b",)
