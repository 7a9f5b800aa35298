import numpy as np
import torch

from marsight.training import mask_losses
from marsight.training.onboard import losses
from marsight.training.onboard.batches import NO_SCENE, Batches
from marsight.training.onboard.corpus import Example
from marsight.training.onboard.recipe import OnboardRecipe
from marsight.training.onboard.teacher import Targets


def test_the_mask_and_the_teachers_map_move_with_the_image():
    bright = np.zeros((256, 256), bool)
    bright[:144, :96] = True
    example = Example(np.where(bright, 220, 60).astype(np.uint8), None, bright * np.uint8(2), bright.astype(np.uint8))
    targets = Targets(torch.ones(1, 4), torch.from_numpy(bright[::16, ::16] * 2.0 - 1)[None, None])
    batch = Batches([example], targets, OnboardRecipe.load("onboard")).at(0)
    sand, soil = batch.terrain == 2, batch.terrain == 0
    image = torch.nn.functional.avg_pool2d(batch.image, 4)[:, 0]
    for levels, is_sand, is_soil in zip(image, sand, soil, strict=True):
        if is_sand.any() and is_soil.any():
            assert levels[is_sand].quantile(0.1) > levels[is_soil].quantile(0.9)
    assert ((batch.tracks == 1) == sand).all()
    teacher = torch.nn.functional.interpolate(batch.patch_target, scale_factor=4)[:, 0]
    assert ((teacher > 0) == sand)[sand | soil].float().mean() > 0.95


def test_a_batch_without_labels_gives_losses_of_zero():
    logits, unlabelled = torch.randn(2, 4, 8, 8), torch.full((2, 8, 8), 255)
    values = [
        mask_losses.terrain_loss(logits, unlabelled),
        mask_losses.overlap_loss(logits, unlabelled),
        mask_losses.binary_loss(logits[:, 0], unlabelled),
        losses.tracks_loss(logits[:, 0], unlabelled),
        losses.scene_loss(torch.randn(2, 5), torch.full((2,), NO_SCENE)),
        losses.scene_share_loss(logits[:, 0], unlabelled, torch.full((2,), NO_SCENE)),
        losses.distillation_loss(logits, torch.zeros_like(logits)),
    ]
    assert [float(value) for value in values] == [0] * 7
