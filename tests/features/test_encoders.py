"""The pretrained encoders that run without transformers give what transformers gives."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from skimage import data as photographs
from transformers import AutoModel, AutoTokenizer

from gatcaru.config.features import SENTENCE_ENCODER
from gatcaru.errors import SetupError
from gatcaru.features import siglip
from gatcaru.hub import fetch
from gatcaru.text.embedding import Embedder

TEXTS = ["A cat.", "Ein Astronaut steht vor einer Fahne.", "犬が走る", "", "A cat."]


def cosines(ours, theirs):
    return torch.cosine_similarity(torch.from_numpy(ours), theirs).numpy()


@torch.no_grad()
def test_siglip_agrees_with_transformers():
    folder = fetch(siglip.MODEL)
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    pictures = photographs.chelsea(), photographs.astronaut()
    frames = np.stack([Image.fromarray(picture).resize((224, 224)) for picture in pictures])
    seen = model.vision_model(torch.tensor(frames).permute(0, 3, 1, 2) / 127.5 - 1)
    lower = [text.lower() for text in TEXTS[:2]]
    ids = tokenizer(lower, padding="max_length", max_length=64, return_tensors="pt").input_ids
    images, patches = siglip.SiglipImages("cpu").encode(frames)
    texts = siglip.SiglipTexts()(TEXTS[:2])
    assert cosines(images, seen.pooler_output).min() > 0.999
    assert cosines(patches, seen.last_hidden_state.mean(1)).min() > 0.995
    assert cosines(texts, model.text_model(ids).pooler_output).min() > 0.9999
    assert (images @ texts.T).argmax(1).tolist() == [0, 1]


@torch.no_grad()
def test_sentences_agree_with_transformers_as_a_query_and_in_bulk():
    folder = fetch(SENTENCE_ENCODER)
    inputs = AutoTokenizer.from_pretrained(folder)(TEXTS, padding=True, return_tensors="pt")
    states = AutoModel.from_pretrained(folder)(**inputs).last_hidden_state
    expected = (states * inputs.attention_mask[..., None]).sum(1)
    embed = Embedder()
    assert cosines(embed(TEXTS), expected).min() > 0.9999
    bulk = embed([*TEXTS, *("word " * count for count in (100, 120, 500))])
    assert cosines(bulk[: len(TEXTS)], expected).min() > 0.999
    np.testing.assert_allclose(np.linalg.norm(bulk, axis=1), 1, atol=1e-5)
    assert embed([]).shape == (0, 384)


def test_fixed_phrases_are_embedded_once_and_kept_apart(tmp_path, monkeypatch):
    monkeypatch.setenv("GATCARU_CACHE", str(tmp_path))
    dog, cat = (siglip.embed_phrases([text], None) for text in ("a dog", "a cat"))
    monkeypatch.setattr(siglip, "SiglipTexts", None)
    assert np.array_equal(siglip.embed_phrases(["a dog"], None), dog) and dog @ cat.T < 0.99


def test_a_query_imports_neither_torch_nor_transformers():
    code = (
        "import sys; from gatcaru.features.siglip import SiglipTexts;"
        "from gatcaru.text.embedding import Embedder;"
        "SiglipTexts()(['a dog']); Embedder()(['a dog']);"
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_another_kind_of_model_is_refused_by_name():
    with pytest.raises(SetupError, match=r"siglip2.*does not load as a sentence encoder"):
        Embedder(siglip.MODEL)(["a dog"])
