import numpy as np
import torch

from marsight.training import mask_losses
from marsight.training.onboard import losses
from marsight.training.onboard.batches import Batches
from marsight.training.onboard.examples import NO_LABEL, Example
from marsight.training.onboard.recipe import OnboardRecipe
from marsight.training.onboard.teacher import Targets


def test_the_mask_and_the_teachers_map_move_with_the_image():
    bright = np.zeros((256, 256), bool)
    bright[:144, :96] = True
    everywhere = np.ones((256, 256), np.uint8)
    example = Example(
        np.where(bright, 220, 60).astype(np.uint8),
        bright * np.uint8(2),
        everywhere,
        everywhere,
        bright.astype(np.uint8),
    )
    targets = Targets(torch.ones(1, 4), torch.from_numpy(bright[::16, ::16] * 2.0 - 1)[None, None])
    batch = Batches([example], targets, OnboardRecipe.load("onboard")).at(0)
    sand, soil = batch.terrain == 2, batch.terrain == 0
    image = torch.nn.functional.avg_pool2d(batch.image, 4)[:, 0]
    for levels, is_sand, is_soil in zip(image, sand, soil, strict=True):
        if is_sand.any() and is_soil.any():
            assert levels[is_sand].median() > levels[is_soil].quantile(0.9)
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
        losses.class_loss(torch.randn(2, 5), torch.full((2,), NO_LABEL)),
        losses.scene_share_loss(logits[:, 0], unlabelled, torch.full((2,), NO_LABEL)),
        losses.hazard_share_loss(logits, logits[:, 0], unlabelled, unlabelled),
        losses.distillation_loss(logits, torch.zeros_like(logits)),
    ]
    assert [float(value) for value in values] == [0] * 8


def test_the_share_loss_feels_a_missed_rock_that_a_loss_by_pixels_hardly_does():
    terrain = torch.zeros(1, 20, 20, dtype=torch.long)
    terrain[0, :5, :5] = 3
    right = 10 * torch.nn.functional.one_hot(terrain, 4).permute(0, 3, 1, 2).float()
    near = torch.ones_like(terrain)
    blind = right[..., -1:, -1:].expand_as(right)
    assert losses.hazard_share_loss(right, 10.0 * near, terrain, near) < 1e-3
    assert losses.hazard_share_loss(blind, 10.0 * near, terrain, near) > 2


def test_a_far_band_brings_its_labels_with_it():
    ones = np.ones((256, 256), np.uint8)
    soil = Example(100 * ones, 0 * ones, ones, ones, 0 * ones)
    sand = Example(np.tile(np.uint8([50, 150]), (256, 128)), 2 * ones, ones, ones, 0 * ones)
    batches = Batches([sand], None, OnboardRecipe.load("onboard"))
    banded = batches._with_far_band(soil, np.random.default_rng(0))
    striped = np.ptp(banded.grey, axis=1) > 0
    assert striped.any() and ((banded.terrain[:, 0] == 2) == striped).all()
    assert (soil.terrain == 0).all()
