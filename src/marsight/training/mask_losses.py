"""Losses on masks. Each is zero, not NaN, on a batch that has no labels for it."""

import torch
from torch import Tensor
from torch.nn import functional

from marsight.datasets.masks import UNLABELLED
from marsight.vocabulary import TERRAINS

_CLASS_WEIGHTS = (1.0, 1.0, 1.0, 2.0)


def mean_where(values: Tensor, where: Tensor) -> Tensor:
    return (values * where).sum() / where.sum().clamp(min=1)


def terrain_loss(logits: Tensor, mask: Tensor) -> Tensor:
    weights = logits.new_tensor(_CLASS_WEIGHTS)
    losses = functional.cross_entropy(logits, mask, weights, ignore_index=UNLABELLED, reduction="none")
    return mean_where(losses, mask != UNLABELLED)


def overlap_loss(logits: Tensor, mask: Tensor) -> Tensor:
    """Dice over the batch, which gives big rock (0.9% of the pixels) the same say as the other classes."""
    truth = mask[:, None] == torch.arange(len(TERRAINS), device=mask.device)[:, None, None]
    return dice(logits.softmax(1) * (mask != UNLABELLED)[:, None], truth)


def dice(predicted: Tensor, truth: Tensor) -> Tensor:
    axes = (0, 2, 3)
    scores = 2 * (predicted * truth).sum(axes) / (predicted.sum(axes) + truth.sum(axes)).clamp(min=1)
    return mean_where(1 - scores, truth.sum(axes) > 0)


def binary_loss(logits: Tensor, truth: Tensor) -> Tensor:
    losses = functional.binary_cross_entropy_with_logits(logits, (truth == 1).float(), reduction="none")
    return mean_where(losses, truth != UNLABELLED)
