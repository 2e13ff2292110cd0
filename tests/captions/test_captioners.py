import re
import sys

import numpy as np
from PIL import Image, ImageDraw
from skimage import data as photographs

from gatcaru.captions.request import MODEL
from gatcaru.captions.table import check_captioner


def describe(name, scenes):
    return list(check_captioner(name).load("cpu").describe(scenes))


def test_the_default_captioner_names_what_is_there_and_reads_a_slide():
    slide = Image.new("RGB", (512, 288), "white")
    ImageDraw.Draw(slide).text((30, 20), "Rivers of Europe", "navy", font_size=32)
    ImageDraw.Draw(slide).text((30, 100), "- Danube\n- Rhine", "black", font_size=16)
    scenes = [[photographs.coffee(), photographs.chelsea()], [np.array(slide)]]
    both, title = describe("vlm", scenes)
    assert re.fullmatch(r"A .*(cup|coffee).*, then a .*cat.*\.", both)
    assert not re.search(r"\b(person|woman|man|hand)\b", both)
    assert title == 'The screen reads "Rivers of Europe".'


def test_a_model_that_is_named_runs_through_its_own_processor(monkeypatch):
    monkeypatch.setitem(sys.modules, "num2words", None)  # It is no dependency.
    (caption,) = describe(MODEL, [[photographs.chelsea()]])
    assert re.fullmatch(r"An? .*cat.*\.", caption)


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
    assert describe(str(tmp_path), [[photographs.rocket()]]) == ["Dog."]
