"""The onboard model's losses. Each is zero, not NaN, on a batch that has no labels for it."""

import torch
from torch import Tensor
from torch.nn import functional

from marsight.datasets.masks import UNLABELLED
from marsight.training.batches import NO_SCENE
from marsight.vocabulary import SCENES, TERRAINS

_CLASS_WEIGHTS = (1.0, 1.0, 1.0, 2.0)
# What a scene tells of a frame that has no mask: the least shares that are not terrain, and that are.
_LEAST_SHARES = {
    "invalid": (0.9, 0.0),
    "artifacts": (0.25, 0.0),
    "rover_tracks": (0.0, 0.6),
    "rocks": (0.0, 0.6),
    "regolith": (0.0, 0.6),
}


def _mean(values: Tensor, where: Tensor) -> Tensor:
    return (values * where).sum() / where.sum().clamp(min=1)


def terrain_loss(logits: Tensor, mask: Tensor) -> Tensor:
    weights = logits.new_tensor(_CLASS_WEIGHTS)
    losses = functional.cross_entropy(logits, mask, weights, ignore_index=UNLABELLED, reduction="none")
    return _mean(losses, mask != UNLABELLED)


def overlap_loss(logits: Tensor, mask: Tensor) -> Tensor:
    """Dice over the batch, which gives big rock (0.9% of the pixels) the same say as the other classes."""
    truth = mask[:, None] == torch.arange(len(TERRAINS), device=mask.device)[:, None, None]
    return _dice(logits.softmax(1) * (mask != UNLABELLED)[:, None], truth)


def _dice(predicted: Tensor, truth: Tensor) -> Tensor:
    axes = (0, 2, 3)
    scores = 2 * (predicted * truth).sum(axes) / (predicted.sum(axes) + truth.sum(axes)).clamp(min=1)
    return _mean(1 - scores, truth.sum(axes) > 0)


def binary_loss(logits: Tensor, truth: Tensor) -> Tensor:
    losses = functional.binary_cross_entropy_with_logits(logits, (truth == 1).float(), reduction="none")
    return _mean(losses, truth != UNLABELLED)


def tracks_loss(logits: Tensor, truth: Tensor) -> Tensor:
    predicted = logits.sigmoid() * (truth != UNLABELLED)
    return 3 * binary_loss(logits, truth) + 0.4 * _dice(predicted[:, None], (truth == 1)[:, None])


def scene_share_loss(logits: Tensor, is_terrain: Tensor, scene: Tensor) -> Tensor:
    """For frames with a scene but no mask: push the least and most terrain-like pixels to what the scene implies."""
    applies = (scene != NO_SCENE) & (is_terrain == UNLABELLED).flatten(1).any(1)
    ranked = logits.flatten(1).sort(1).values
    place = torch.linspace(0, 1, ranked.shape[1], device=ranked.device)
    least = logits.new_tensor([_LEAST_SHARES[name] for name in SCENES])[scene]
    losses = functional.softplus(ranked) * (place < least[:, :1]) + functional.softplus(-ranked) * (
        place > 1 - least[:, 1:]
    )
    return (losses.mean(1) * applies).mean()


def scene_loss(logits: Tensor, scene: Tensor) -> Tensor:
    losses = functional.cross_entropy(logits, scene, ignore_index=NO_SCENE, reduction="none", label_smoothing=0.05)
    return _mean(losses, scene != NO_SCENE)


def distillation_loss(student: Tensor, teacher: Tensor) -> Tensor:
    return _mean(1 - functional.cosine_similarity(student, teacher, dim=1), teacher.abs().sum(1) > 0)
