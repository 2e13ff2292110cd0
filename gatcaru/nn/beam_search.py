"""Batched beam search over the word decoder, with reranking."""

import torch
from torch import Tensor

from gatcaru.nn.word_decoder import END, PAD, UNKNOWN, WordDecoder

_PLAUSIBLE = 1.5  # A caption whose loss is more times the best's is often ungrammatical.


@torch.no_grad()
def beam_search(
    decoder: WordDecoder,
    memory: Tensor,
    mask: Tensor,
    beams: int,
    max_words: int,
    lift: Tensor | None = None,
    *,
    lift_once: bool = False,
) -> tuple[Tensor, Tensor]:
    """The likeliest captions (scenes, beams, words), padded, and their log-probabilities.

    No caption is empty, holds an unknown word or repeats a pair of words. `lift`
    (scenes, words) is added to the decoder's logits; with `lift_once`, only for unused words.
    """
    scenes, device = len(memory), memory.device
    memory, mask = memory.repeat_interleave(beams, 0), mask.repeat_interleave(beams, 0)
    words = torch.full((scenes * beams, 1), END, device=device)
    totals = torch.full((scenes, beams), -torch.inf, device=device)
    totals[:, 0] = 0
    ended = torch.zeros(scenes * beams, dtype=torch.bool, device=device)
    state, lifts = None, None if lift is None else lift.repeat_interleave(beams, 0)
    for length in range(max_words + 1):
        outputs, state = decoder.advance(words[:, -1:], memory, mask, state)
        logits = decoder.logits(outputs[:, 0]).float()
        if lifts is not None:
            logits += lifts.scatter(1, words[:, 1:], 0) if lift_once else lifts
        following = logits.log_softmax(-1)
        following.scatter_(1, words[:, 1:] * (words[:, :-1] == words[:, -1:]), -torch.inf)
        following[:, [PAD, UNKNOWN] if length else [PAD, UNKNOWN, END]] = -torch.inf
        if length == max_words:
            following[:, UNKNOWN:] = -torch.inf
        following[ended] = -torch.inf
        following[ended, PAD] = 0
        totals, chosen = (totals.reshape(-1, 1) + following).reshape(scenes, -1).topk(beams)
        parents = (
            chosen // following.shape[1] + beams * torch.arange(scenes, device=device)[:, None]
        )
        latest = (chosen % following.shape[1]).reshape(-1, 1)
        words, state = torch.cat([words[parents.ravel()], latest], 1), state[parents.ravel()]
        ended = latest[:, 0] <= END
        if ended.all():
            break
    captions = words[:, 1:]
    return captions.masked_fill(captions == END, PAD).unflatten(0, (scenes, beams)), totals


@torch.no_grad()
def rerank(
    decoder: WordDecoder,
    memory: Tensor,
    mask: Tensor,
    captions: Tensor,
    totals: Tensor,
    distinct: float,
    agreement: Tensor | float = 0.0,
) -> Tensor:
    """The best of each scene's captions, (scenes, words), by both directions' loss for a word.

    `distinct` takes off part of what a caption would score for an average scene, which favours
    the caption that tells this scene from others. `agreement` (scenes, beams) is `WordRidge`'s.
    """
    scenes, beams, _ = captions.shape
    flat = captions.flatten(0, 1)
    memory, mask = memory.repeat_interleave(beams, 0), mask.repeat_interleave(beams, 0)
    backward = -decoder(flat, memory, mask, way=1).sum(1)
    average = decoder.read(decoder.mean.expand(len(flat), 1, -1), flat.new_ones(len(flat)))
    anywhere = -decoder(flat, *average).sum(1)
    lengths = (captions != PAD).sum(2) + 1
    own = (totals + backward.reshape(scenes, beams)) / 2 / lengths
    scores = own - distinct * anywhere.reshape(scenes, beams) / lengths + agreement
    plausible = own >= _PLAUSIBLE * own.amax(1, keepdim=True)
    return captions[torch.arange(scenes), scores.where(plausible, -torch.inf).argmax(1)]
