import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from gatcaru.config.features import SENTENCE_ENCODER
from gatcaru.hub import fetch
from gatcaru.text.embedding import ENGLISH
from gatcaru.text.tokens import TextTokenizer

PARTS = "the internationalisation Straße 犬が走る नमस्ते ﬁne 42 <s> <mask> ▁ 𓀀 é".split()
TEXTS = st.lists(st.sampled_from([*PARTS, " ", "\n"]) | st.text(), max_size=12).map("".join)


@pytest.fixture(scope="module", params=[SENTENCE_ENCODER, ENGLISH])
def tokenizers(request):
    path = fetch(request.param) / "tokenizer.json"
    whole = Tokenizer.from_file(str(path))
    whole.no_padding()
    whole.enable_truncation(40)
    return TextTokenizer(path, 40), whole


@given(st.lists(TEXTS, max_size=6))
@example([" ".join(PARTS), "".join(PARTS), "word " * 99, ""])
def test_a_part_of_the_vocabulary_gives_the_tokens_of_the_whole(tokenizers, texts):
    ours, whole = tokenizers
    assert ours(texts) == [whole.encode(text).ids for text in texts]
