import json

import numpy as np
import pytest
import torch

from gatcaru.checkpoint import Checkpoint
from gatcaru.config import load_config
from gatcaru.data.store import Store
from gatcaru.model.trained import Model
from gatcaru.nn import Caan
from gatcaru.nn.batch import collate
from gatcaru.nn.standardise import Standardise
from tests.made import ROOT
from tests.nn.test_heads import CPU, SMALL, window


@pytest.mark.parametrize("rescale", [False, True])
def test_each_of_caans_losses_reaches_only_its_own_network(rescale):
    torch.manual_seed(0)
    caan = Caan(
        {"x": (6,)},
        load_config(
            None, [*SMALL, "caan.supervised=true", "caan.dropout=0", f"caan.rescale={rescale}"]
        ),
    )
    x, target = torch.rand(1, 21, 6), torch.linspace(0, 1, 21)
    terms, scores = caan.terms(x, target), caan.generator(x)
    (real, state), (fake, other) = caan.discriminator(x), caan.discriminator(x * scores[..., None])
    expected = {
        "discriminator": -real.sigmoid().log()[0] - (1 - fake.sigmoid()).log()[0],
        "adversarial": (1 - fake.sigmoid()).log()[0],
        "reconstruction": (state - other).square().sum(2).sqrt().mean()
        / (state.square().sum(2).sqrt().mean() if rescale else 1),
        "sparsity": (scores.mean() - 0.3).abs(),
        "supervised": 30 * (scores[0] - target).square().mean(),
    }
    torch.testing.assert_close(terms, expected)
    for name, term in terms.items():
        caan.zero_grad()
        term.backward(retain_graph=True)
        reached = {key.split(".")[0] for key, p in caan.named_parameters() if p.grad is not None}
        assert reached == {"discriminator" if name == "discriminator" else "generator"}


@pytest.mark.parametrize(
    "ablation",
    "fcsn=false attention=false query=refined sparsity_loss=false reconstruction_loss=false".split(),
)
def test_each_ablation_of_caan_changes_its_loss(ablation):
    losses = []
    for settings in ([], [f"caan.{ablation}"]):
        torch.manual_seed(0)
        caan = Caan({"x": (6,)}, load_config(None, SMALL + settings))
        losses.append(caan.loss(collate([window(9, {"x": (6,)})], {"x": (6,)}, CPU)).item())
    assert np.isfinite(losses).all() and losses[0] != losses[1]


def test_caans_reconstruction_reaches_every_step_and_not_only_the_ending():
    torch.manual_seed(0)
    head = Caan({"look": [32]}, load_config(None, ["caan.hidden=16", "caan.width=2"]))
    scores = []
    head.generator.register_forward_hook(lambda module, inputs, output: scores.append(output))
    loss = head.terms(torch.rand(1, 100, 32), None)["reconstruction"]
    pull = torch.autograd.grad(loss, scores)[0][0].abs()
    assert pull[:50].sum() > 0.4 * pull.sum()


def trained_on_one_video(settings, steps):
    """The scores and target of a video whose unit-length features vary little, as VGG16's do."""
    torch.manual_seed(0)
    video, shapes = window(40, {"x": (128,)}), {"x": (128,)}
    video.streams.arrays["x"] += 1
    caan, batch = Caan(shapes, load_config(None, SMALL + settings)), collate([video], shapes, CPU)
    caan.fit([batch])
    optimiser = torch.optim.Adam(caan.parameter_groups())
    for _ in range(steps):
        optimiser.zero_grad()
        caan.loss(batch).backward()
        optimiser.step()
    return caan.eval()(batch)[0].detach().numpy(), video.target


def test_supervised_caan_overfits_one_video():
    scores, target = trained_on_one_video(["caan.supervised=true", "caan.generator_lr=0.001"], 60)
    assert np.corrcoef(scores, target)[0, 1] > 0.9


def test_unsupervised_scores_neither_saturate_nor_stay_flat():
    scores, _ = trained_on_one_video(["caan.generator_lr=0.001", "caan.discriminator_lr=0.01"], 40)
    assert scores.mean() == pytest.approx(0.3, abs=0.15) and scores.std() > 0.05


def test_a_missing_stream_does_not_count_in_the_standardisation():
    both, first = torch.randn(2, 1, 500, 5, generator=torch.Generator().manual_seed(0)) * 3 + 7
    first[..., 2:] = 0
    layer = Standardise([2, 3])
    layer.fit([both, first])
    torch.testing.assert_close(layer.mean[2:], both[0, :, 2:].mean(0))
    assert layer(both).std(1)[0].tolist() == pytest.approx([1 / 1.1] * 5, abs=0.05)
    assert not layer(first)[..., 2:].any()


def test_a_checkpoint_of_format_1_gives_the_scores_that_it_gave():
    folder = ROOT / "tests/nn/format_1_caan"  # Written by 0.2.0. Never make it again.
    scores = Model(Checkpoint.load(folder), CPU).score(
        Store(ROOT / "tests/format_1/store").streams("0")
    )
    np.testing.assert_allclose(scores, json.loads((folder / "scores.json").read_text()), atol=1e-3)
