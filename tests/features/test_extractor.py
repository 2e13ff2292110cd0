import numpy as np
import pytest
import torch
from PIL import Image
from skimage import data as photographs

from gatcaru.checkpoint import Checkpoint
from gatcaru.config.features import FeatureConfig
from gatcaru.features.backbones import load_backbone
from gatcaru.features.extractor import Extractor
from gatcaru.features.sound import log_mel
from gatcaru.features.text import TextEncoder
from gatcaru.media.source import probe
from gatcaru.model.likeness import step_embeddings
from tests import made


def test_int8_gives_the_features_of_fp32():
    pictures = (
        photographs.astronaut(),
        photographs.coffee(),
        photographs.chelsea(),
        photographs.rocket(),
    )
    frames = np.stack([Image.fromarray(picture).resize((128, 128)) for picture in pictures])
    fast, exact = (
        load_backbone(FeatureConfig(), "cpu", precision)(frames) for precision in ("int8", "fp32")
    )
    for name in ("picture", "texture"):
        one, other = (
            torch.from_numpy(streams[name]).float().flatten(1) for streams in (fast, exact)
        )
        assert torch.cosine_similarity(one, other).min() >= 0.995


@pytest.mark.parametrize(
    ("name", "shape"), [("resnet18", (512, 4, 4)), ("facebook/dinov2-small", (384, 8, 8))]
)
def test_other_backbones(name, shape):
    frames = np.stack([made.picture(shot, size=(128, 128)) for shot in (0, 0, 1)])
    maps = load_backbone(FeatureConfig(backbone=name), "cpu", "auto")(frames)["picture"]
    assert (
        maps.shape[1:] == shape
        and np.abs(maps[0] - maps[1]).max() < 0.1 < np.abs(maps[0] - maps[2]).max()
    )


def test_a_tone_lands_in_its_htk_mel_band():
    patch = log_mel(torch.sin(2 * torch.pi * 1000 * torch.arange(15712) / 16000))
    low, tone, high = (1127 * np.log(1 + hertz / 700) for hertz in (125, 1000, 7500))
    assert (
        patch.shape == (96, 64) and patch[0].argmax() == round((tone - low) / (high - low) * 65) - 1
    )
    assert log_mel(torch.zeros(600)).max() == pytest.approx(np.log(0.01))


def test_picture_sound_and_motion_share_their_steps(film):
    streams, _ = Extractor(FeatureConfig(backbone="pixels", sound="logmel")).extract(probe(film))
    assert streams.edges_s.tolist() == [0, 2, 4, 6, 8, 10, 12]
    assert (streams.arrays["sound"].max((1, 2, 3)) > 0).tolist() == [
        True,
        False,
        False,
        True,
        False,
        True,
    ]
    assert streams.arrays["motion"][1:3, 3].min() > 0.05


def test_sound_that_the_model_does_not_read_is_not_encoded(film):
    features, names = FeatureConfig(backbone="pixels"), Checkpoint.load().shapes
    assert "sound" in Extractor(features).extract(probe(film))[0].arrays
    assert "sound" not in Extractor(features, names=names).extract(probe(film))[0].arrays


def test_two_backbones_and_the_title_come_from_one_decode(tmp_path):
    pictures = photographs.chelsea(), photographs.rocket()
    frames = [np.array(Image.fromarray(picture).resize((448, 300))) for picture in pictures]
    source = probe(made.write_video(tmp_path / "a.mp4", np.repeat(frames, 2, 0), fps=1))
    features = FeatureConfig(siglip=True, phrases=("a cat", "a rocket"))
    both, _ = Extractor(features).extract(source)
    assert both.arrays["phrases"].argmax(1).tolist() == [0, 1]
    titled = TextEncoder(features).add(both, [], "Our Rocket Launch")
    assert titled.arrays["title"].argmax() == 1
    alone, _ = Extractor(FeatureConfig()).extract(source)
    assert (step_embeddings(both) * step_embeddings(alone)).sum(1).min() > 0.98


def test_likeness_does_not_depend_on_the_backbone(film):
    found = [
        step_embeddings(Extractor(features, names={"likeness"}).extract(probe(film))[0])
        for features in (FeatureConfig(), FeatureConfig(backbone="pixels", size=256))
    ]
    np.testing.assert_allclose(*(vectors @ vectors.T for vectors in found), atol=0.03)


def test_loudness_is_an_optional_stream(film):
    features = FeatureConfig(backbone="pixels", sound="none", loudness=True)
    streams, _ = Extractor(features).extract(probe(film))
    assert sorted(streams.arrays["loudness"][:, 1].argsort()[-3:]) == [0, 3, 5]
