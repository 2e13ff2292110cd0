import numpy as np
import pytest
import torch

from gatcaru.captions.onnx_network import OnnxNetwork
from gatcaru.captions.torch_network import TorchNetwork

PIXELS = np.random.default_rng(0).uniform(-1, 1, (2, 64, 64, 3)).astype(np.float32)
BEFORE, PICTURE, QUESTION, WRITTEN = [1, 2], 49, [3, 4, 5], [[6, 7], [8, 9]]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A small SmolVLM with random weights, and the logits that transformers gives for it."""
    from transformers import SmolVLMConfig, SmolVLMForConditionalGeneration

    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2}
    sizes |= {"num_attention_heads": 4, "initializer_range": 0.1}
    text = {"model_type": "llama", "num_key_value_heads": 2, "head_dim": 16, "vocab_size": 50}
    config = SmolVLMConfig(
        vision_config=sizes | {"image_size": 64, "patch_size": 16},
        text_config=sizes | text,
        scale_factor=2,
        image_token_id=PICTURE,
        pad_token_id=0,
        tie_word_embeddings=False,
    )
    model = SmolVLMForConditionalGeneration(config).eval()
    model.config.text_config.rope_theta = config.text_config.rope_parameters["rope_theta"]
    model.save_pretrained(folder := tmp_path_factory.mktemp("tiny"))
    tokens = [[*BEFORE, *[PICTURE] * 4, *QUESTION, *row] for row in zip(*WRITTEN, strict=True)]
    with torch.no_grad():
        pixels = torch.tensor(PIXELS).permute(0, 3, 1, 2)[:, None]
        return folder, model(torch.tensor(tokens), pixel_values=pixels).logits[:, -3:].numpy()


def error_of(network, expected):
    starts = [np.concatenate([network.embed(BEFORE), network.see(p)]) for p in PIXELS]
    contexts = [network.begin(start, [10, 11])[0] for start in starts]  # This must leave no mark.
    first = np.stack([network.begin(start, QUESTION)[1] for start in starts])
    steps = network.predict(contexts, QUESTION, 3)
    logits = np.stack([next(steps), *map(steps.send, WRITTEN)], 1)
    np.testing.assert_allclose(first, logits[:, 0], atol=0.05)
    return np.linalg.norm(logits - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def test_the_torch_network_agrees_with_transformers(tiny, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    assert error_of(TorchNetwork(tiny[0], torch.device(device)), tiny[1]) < 0.05


def test_eight_bits_agree_with_transformers_and_damage_is_mended(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("GATCARU_CACHE", str(tmp_path))
    assert error_of(OnnxNetwork(tiny[0], 1), tiny[1]) < 0.05
    for path in sorted(tmp_path.glob("models/*/*")):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        assert error_of(OnnxNetwork(tiny[0], 1), tiny[1]) < 0.05
    monkeypatch.setattr("gatcaru.captions.onnx_graphs.convert", None)  # It is converted only once.
    OnnxNetwork(tiny[0], 1)


def test_a_cache_that_cannot_be_written_costs_only_time(tiny, tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("GATCARU_CACHE", str(tmp_path / "file/cache"))
    assert error_of(OnnxNetwork(tiny[0], 1), tiny[1]) < 0.05
    assert "cannot be written" in caplog.text
