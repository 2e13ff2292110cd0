import numpy as np
import pytest
import torch

from gatcaru.config import load_config
from gatcaru.nn import HEADS, GatBiCaru, LinearHead
from gatcaru.nn.batch import collate
from gatcaru.streams import Streams, Window

SHAPES = {"picture": (32, 3, 3), "motion": (2,), "sound": (1, 16, 16)}
SMALL = ["caan.hidden=8", "caan.width=2", "model.vggrenet_width=2", "model.width=8"]
CPU = torch.device("cpu")


def window(steps, shapes=SHAPES):
    rng = np.random.default_rng(steps)
    arrays = {name: rng.random((steps, *shape), np.float32) for name, shape in shapes.items()}
    return Window(Streams(np.arange(steps + 1.0), arrays), steps, rng.random(steps))


@pytest.mark.parametrize(
    "setting",
    "head=gatcaru head=linear head=caan model.sam=false model.chebyshev=false model.aft=false "
    "model.graph=none model.graph=knn model.cell=gru model.skip=false model.context=false".split(),
)
def test_a_video_scores_the_same_alone_and_in_a_batch(setting):
    torch.manual_seed(0)
    config = load_config(None, [*SMALL, setting])
    head = HEADS[config.head](SHAPES, config).eval()
    silent = window(5, {name: SHAPES[name] for name in ("picture", "motion")})
    batch = collate([window(20), silent, window(1)], SHAPES, CPU)
    head.fit([batch])
    alone = head(collate([silent], SHAPES, CPU))[0]
    assert alone.std() > 0 and head(batch).isfinite().all()
    torch.testing.assert_close(head(batch)[1, :5], alone, atol=1e-5, rtol=1e-3)


def test_sam_and_vggrenet_are_trained_with_the_rest():
    torch.manual_seed(0)
    head = GatBiCaru(SHAPES, load_config(None, SMALL))
    head(collate([window(12)], SHAPES, CPU)).sum().backward()
    learning = {name for name, p in head.named_parameters() if p.grad is not None and p.grad.any()}
    assert {
        "branches.of_picture.sam.wide.weight",
        "branches.of_sound.trunk.stem.0.weight",
    } <= learning


def test_the_linear_head_is_ridge_regression():
    shapes, config = {"x": (3,)}, load_config(None, ["model.smooth_s=0", "model.ridge=5"])
    head, video = LinearHead(shapes, config), window(50, shapes)
    head.fit([batch := collate([video], shapes, CPU)])
    x, y = video.streams.arrays["x"], video.target
    x, y = (x - x.mean(0)) / x.std(0) / 3**0.5, (y - y.mean()) / y.std()
    expected = x @ np.linalg.solve(x.T @ x + 5 * np.eye(3), x.T @ y)
    np.testing.assert_allclose(head(batch)[0], expected, atol=1e-4)
