from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage import data as photographs
from torch.nn import functional as F

import gatcaru
from gatcaru.captions.captioner import load_captioner
from gatcaru.captions.low_resolution import PATCHES, encode_small, grid_of
from gatcaru.captions.smolvlm import ADAPTER, BLIND, MODEL
from gatcaru.data.labels import Caption, Labels
from gatcaru.data.store import Store
from scripts.tune_captioner import loss


@pytest.fixture(scope="module")
def vlm():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gatcaru.captions.smolvlm.fast_dtype", lambda device: torch.float32)
        return load_captioner("vlm", "cpu")


@given(st.integers(2, 512), st.integers(2, 512))
def test_the_grid_keeps_the_aspect_within_its_budget(height, width):
    rows, columns = grid_of(height, width, 32)
    assert 1 <= min(rows, columns) <= max(rows, columns) <= 32 and rows * columns < 1.1 * PATCHES
    assert abs(rows * width - columns * height) <= max(height, width)


def test_a_glance_sees_what_the_full_tower_does(vlm):
    parts, photos = vlm.model.model, [photographs.chelsea(), photographs.rocket()]
    squares = np.stack([Image.fromarray(photo).resize((512, 512)) for photo in photos])
    full = parts.vision_model(torch.tensor(squares).permute(0, 3, 1, 2) / 127.5 - 1)[0]
    small = torch.cat([encode_small(parts.vision_model, photo) for photo in photos])
    contrasts = [parts.connector(features).mean(1).diff(dim=0) for features in (full, small)]
    assert F.cosine_similarity(*contrasts) > 0.9


def test_packed_captions_have_the_loss_that_they_have_alone(vlm):
    prompt, captions = vlm.tokens(BLIND), [vlm.tokens(" a dog runs."), vlm.tokens(" rain.")]
    alone = []
    for caption in captions:
        logits = vlm.model(torch.cat([prompt, caption])[None]).logits[0, len(prompt) - 1 : -1]
        alone.append(F.cross_entropy(logits, caption, reduction="none"))
    packed = loss(vlm, vlm.language.embed_tokens(prompt), captions)
    torch.testing.assert_close(packed, torch.cat(alone).mean(), atol=1e-3, rtol=0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_default_captioner_in_either_precision(dtype, monkeypatch):
    monkeypatch.setattr("gatcaru.captions.smolvlm.fast_dtype", lambda device: dtype)
    (caption,) = load_captioner("vlm", "cpu").describe([[photographs.chelsea()]])
    assert "cat" in caption.lower()


def test_a_model_that_is_named_runs_through_its_own_processor():
    (caption,) = load_captioner(MODEL, "cpu").describe([[photographs.chelsea()]])
    assert "cat" in caption.lower()


def test_the_captioner_is_not_tested_on_what_taught_it(store, tmp_path):
    source, taught = Store(store), ADAPTER.header()["trained_on"][:1]
    id = min(source.entries)
    entry = replace(source.entries[id], identities=taught, split="test", has_scores=False)
    labels = Labels(captions=(Caption("a dog"),))
    Store(tmp_path).put(replace(entry, has_captions=True), source.streams(id), labels)
    with pytest.raises(gatcaru.GatcaruError, match="cannot test it"):
        gatcaru.evaluate(tmp_path, captioner="vlm")


def test_a_folder_with_a_model_that_takes_no_prompt(tmp_path):
    import transformers as t

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "dog"]
    tokenizer = t.BertTokenizer(vocab={word: number for number, word in enumerate(words)})
    t.BlipProcessor(t.BlipImageProcessor(size=32), tokenizer).save_pretrained(tmp_path)
    small = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    text = small | {"vocab_size": 6, "bos_token_id": 2, "sep_token_id": 3}
    config = t.BlipConfig(text_config=text, vision_config=small | {"image_size": 32})
    model = t.BlipForConditionalGeneration(config)
    model.text_decoder.cls.predictions.bias.data[5] = 100  # It says "dog" without end.
    model.save_pretrained(tmp_path)
    assert list(load_captioner(str(tmp_path), "cpu").describe([[photographs.rocket()]])) == ["Dog."]


def test_scenes_of_one_still_and_of_two_keep_their_order_in_a_batch(vlm):
    cat, coffee = photographs.chelsea(), photographs.coffee()
    captions = vlm.describe([[cat], [coffee, coffee[:, 100:]], [cat, cat[50:]], [coffee]])
    assert ["cat" in caption.lower() for caption in captions] == [True, False, True, False]
