from itertools import product

import pytest
import torch

from gatcaru.nn import WordDecoder
from gatcaru.nn.beam_search import beam_search


@pytest.fixture
def decoder():
    torch.manual_seed(0)
    return WordDecoder(4, words=6, width=8).eval()


@pytest.mark.parametrize("way", [0, 1])
def test_no_word_sees_the_words_after_it(decoder, way):
    memory = decoder.read(torch.randn(1, 3, 4), torch.tensor([3]))
    written = torch.tensor([[3, 4, 5, 3, 4]])
    for position in range(5):
        other = written.clone()
        other[0, position:] = (other[0, position:] - 2) % 3 + 3
        one, two = (decoder(w.flip(1) if way else w, *memory, way)[0] for w in (written, other))
        assert torch.equal(one[:position], two[:position]) and one[position] != two[position]


def test_a_wide_beam_finds_the_likeliest_caption_of_each_scene(decoder):
    steps, lengths = torch.randn(2, 3, 4), torch.tensor([3, 1])
    captions, totals = beam_search(decoder, *decoder.read(steps, lengths), beams=40, max_words=2)
    options = [words for count in (1, 2) for words in product((3, 4, 5), repeat=count)]
    for scene in range(2):
        alone = decoder.read(steps[scene, None, : lengths[scene]], lengths[scene, None])
        chances = {words: -decoder(torch.tensor([words]), *alone).sum().item() for words in options}
        best = max(chances, key=chances.get)
        assert tuple(word for word in captions[scene, 0].tolist() if word) == best
        assert totals[scene, 0].item() == pytest.approx(chances[best], abs=1e-4)
