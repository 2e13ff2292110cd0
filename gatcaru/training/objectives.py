"""Losses for the scores. Each takes (B, T) and gives one value for each video."""

import torch
from torch import Tensor
from torch.nn import functional as F

from gatcaru.config.training import TrainConfig
from gatcaru.nn.batch import Batch
from gatcaru.nn.masks import masked_mean, standardise
from gatcaru.nn.pooling import pooled

_EPISODES = 8
_KEPT_SHARE = 0.15


def correlation(scores: Tensor, target: Tensor, mask: Tensor) -> Tensor:
    """One minus Pearson's correlation."""
    return 1 - masked_mean(standardise(scores, mask) * standardise(target, mask), mask)[:, 0]


def ranking(scores: Tensor, target: Tensor, mask: Tensor) -> Tensor:
    """The logistic loss over pairs of steps, weighted by how far apart they were rated."""
    gaps = (target[:, :, None] - target[:, None]).relu() * (mask[:, :, None] & mask[:, None])
    losses = F.softplus(scores[:, None] - scores[:, :, None])
    return (gaps * losses).sum((1, 2)) / gaps.sum((1, 2)).clamp(min=1e-6)


_TERMS = {"correlation": correlation, "ranking": ranking}


def reward(vectors: Tensor, picks: Tensor) -> Tensor:
    """DR-DSN's diversity plus representativeness of picks (episodes, T) among vectors (T, size)."""
    unit = F.normalize(vectors, dim=-1)
    unlike = (1 - unit @ unit.T).clamp(min=0).fill_diagonal_(0)
    count = picks.sum(1)
    diversity = ((picks @ unlike) * picks).sum(1) / (count * (count - 1)).clamp(min=1)
    distances = (2 * unlike).sqrt().masked_fill(picks[:, None] == 0, torch.inf)
    return diversity + (-distances.amin(2).mean(1)).exp()


def reinforce(logits: Tensor, vectors: Tensor) -> Tensor:
    """The policy gradient for one video's logits (T,), with the episodes' mean as baseline."""
    # Centred, so that the policy moves which steps are kept and not how many.
    centred = logits - logits.mean() + torch.tensor(_KEPT_SHARE).logit()
    policy = torch.distributions.Bernoulli(logits=centred, validate_args=False)
    picks = (torch.rand(_EPISODES, len(logits), device=logits.device) < policy.probs).float()
    rewards = reward(vectors, picks)
    advantages = (rewards - rewards.mean()) / (rewards.std() + 1e-6)
    return -(advantages * policy.log_prob(picks).mean(1)).mean()


def score_loss(scores: Tensor, batch: Batch, config: TrainConfig) -> Tensor:
    """Regression for the videos with labels and REINFORCE for the others, averaged."""
    mask = batch.mask
    scores = scores.float().masked_fill(~mask, 0)
    target = standardise(batch.target, mask)
    losses = masked_mean((scores - target).square(), mask)[:, 0]
    if config.term != "none":
        losses = config.regression * losses + _TERMS[config.term](scores, target, mask)
    total = (losses * batch.labelled).sum()
    if not batch.labelled.all():
        vectors = torch.cat(list(pooled(batch).values()), dim=-1)
        for video in (~batch.labelled).nonzero()[:, 0].tolist():
            real = mask[video]
            total = total + config.reinforce * reinforce(scores[video, real], vectors[video, real])
    return total / len(scores)
