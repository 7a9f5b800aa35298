"""The onboard model's own losses. Each is zero, not NaN, on a batch that has no labels for it."""

import torch
from torch import Tensor
from torch.nn import functional

from marsight.datasets.masks import UNLABELLED
from marsight.training.mask_losses import binary_loss, dice, mean_where
from marsight.training.onboard.examples import NO_LABEL
from marsight.vocabulary import BIG_ROCK, SAND, SCENES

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


def scene_share_loss(logits: Tensor, near: Tensor, scene: Tensor) -> Tensor:
    """For frames with a scene but no mask: push the least and most terrain-like pixels to what the scene implies."""
    applies = (scene != NO_LABEL) & ((near == UNLABELLED).float().mean((1, 2)) > 0.5)
    ranked = logits.flatten(1).sort(1).values
    place = torch.linspace(0, 1, ranked.shape[1], device=ranked.device)
    least = logits.new_tensor([_LEAST_SHARES[name] for name in SCENES])[scene]
    losses = functional.softplus(ranked) * (place < least[:, :1]) + functional.softplus(-ranked) * (
        place > 1 - least[:, 1:]
    )
    return (losses.mean(1) * applies).mean()


def hazard_share_loss(logits: Tensor, near_logits: Tensor, terrain: Tensor, near: Tensor) -> Tensor:
    """The verdict turns on shares as small as 1%, which a loss by pixels hardly feels. So compare logarithms."""
    hazards = torch.tensor([SAND, BIG_ROCK], device=terrain.device)
    floors = logits.new_tensor([0.025, 0.005])  # half the shares at which a frame is reported
    counted = ((near == 1) & (terrain != UNLABELLED))[:, None]

    def log_shares(hazard: Tensor, weight: Tensor) -> Tensor:
        return ((hazard * weight).sum((2, 3)) / weight.sum((2, 3)).clamp(min=1) + floors).log()

    truth = log_shares(terrain[:, None] == hazards[:, None, None], counted)
    predicted = log_shares((2 * logits).softmax(1)[:, hazards], (2 * near_logits).sigmoid()[:, None])
    applies = (near != UNLABELLED).all((1, 2)) & (counted.float().mean((1, 2, 3)) > 0.1)
    return mean_where(functional.smooth_l1_loss(predicted, truth, reduction="none", beta=0.5).sum(1), applies)


def class_loss(logits: Tensor, label: Tensor) -> Tensor:
    losses = functional.cross_entropy(logits, label, ignore_index=NO_LABEL, reduction="none", label_smoothing=0.05)
    return mean_where(losses, label != NO_LABEL)


def distillation_loss(student: Tensor, teacher: Tensor) -> Tensor:
    return mean_where(1 - functional.cosine_similarity(student, teacher, dim=1), teacher.abs().sum(1) > 0)
