from itertools import product

import numpy as np
import pytest
import torch

from gatcaru.nn import WordDecoder
from gatcaru.nn.beam_search import beam_search
from gatcaru.nn.word_ridge import WordRidge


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


def test_the_word_ridge_is_ridge_regression_on_weighted_bags_of_words():
    torch.manual_seed(0)
    gists, captions = torch.randn(9, 5), torch.randint(3, 20, (9, 2, 4))
    has = np.eye(20)[captions].max(2)  # (scenes, captions, words)
    bags = has * np.log(9 / has.max(1).sum(0).clip(1))
    bags /= np.linalg.norm(bags, axis=2, keepdims=True)
    x, y = gists.numpy() / gists.norm(dim=1, keepdim=True).numpy(), bags.mean(1) - bags.mean((0, 1))
    expected = x @ x.T @ np.linalg.solve(x @ x.T + 0.5 * np.eye(9), y)  # The dual form.
    cosines = np.einsum("scw,sw->sc", bags, expected) / np.linalg.norm(expected, axis=1)[:, None]
    ridge = WordRidge.fit(gists, list(captions), 20)
    np.testing.assert_allclose(
        ridge.agreement(ridge.lift(gists, 3), captions), 3 * cosines, atol=1e-4
    )
