"""The onboard model's own losses. Each is zero, not NaN, on a batch that has no labels for it."""

import torch
from torch import Tensor
from torch.nn import functional

from marsight.datasets.masks import UNLABELLED
from marsight.training.mask_losses import binary_loss, dice, mean_where
from marsight.training.onboard.batches import NO_SCENE
from marsight.vocabulary import SCENES

# What a scene tells of a frame that has no mask: the least shares that are not terrain, and that are.
_LEAST_SHARES = {
    "invalid": (0.9, 0.0),
    "artifacts": (0.25, 0.0),
    "rover_tracks": (0.0, 0.6),
    "rocks": (0.0, 0.6),
    "regolith": (0.0, 0.6),
}


def tracks_loss(logits: Tensor, truth: Tensor) -> Tensor:
    predicted = logits.sigmoid() * (truth != UNLABELLED)
    return 3 * binary_loss(logits, truth) + 0.4 * dice(predicted[:, None], (truth == 1)[:, None])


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
    return mean_where(losses, scene != NO_SCENE)


def distillation_loss(student: Tensor, teacher: Tensor) -> Tensor:
    return mean_where(1 - functional.cosine_similarity(student, teacher, dim=1), teacher.abs().sum(1) > 0)
