"""Operations on padded batches, in which each sequence has its own length."""

import torch
from torch import Tensor


def step_mask(x: Tensor, lengths: Tensor | None) -> Tensor:
    """True at the real steps of `x` (batch, steps, ...): (batch, steps)."""
    if lengths is None:
        return torch.ones(x.shape[:2], dtype=torch.bool, device=x.device)
    return torch.arange(x.shape[1], device=x.device) < lengths.to(x.device)[:, None]


def spread(mask: Tensor, x: Tensor) -> Tensor:
    """Give `mask` trailing axes, so that it broadcasts over `x`."""
    return mask.reshape(*mask.shape, *[1] * (x.ndim - mask.ndim))


def masked_mean(x: Tensor, mask: Tensor) -> Tensor:
    """Mean of `x` (batch, steps, ...) over its real steps: (batch, 1, ...)."""
    weights = spread(mask, x)
    return (x * weights).sum(1, keepdim=True) / weights.sum(1, keepdim=True).clamp(min=1)


def centre(x: Tensor, mask: Tensor) -> Tensor:
    """Take each sequence's mean from it, and zero the padding."""
    return (x - masked_mean(x, mask)) * spread(mask, x)


def standardise(x: Tensor, mask: Tensor) -> Tensor:
    """Give each sequence zero mean and unit variance; a constant one becomes zeros."""
    centred = centre(x, mask)
    return centred * (masked_mean(centred.square(), mask) + 1e-8).rsqrt()


def reverse(x: Tensor, lengths: Tensor | None) -> Tensor:
    """Reverse each sequence of `x` (batch, steps, ...) from its own end; padding stays put."""
    if lengths is None:
        return x.flip(1)
    steps = torch.arange(x.shape[1], device=x.device)
    source = lengths.to(x.device)[:, None] - 1 - steps
    return x.gather(1, spread(torch.where(source >= 0, source, steps), x).expand_as(x))
