"""The joint training of the onboard network, on Lightning."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import lightning
import torch
from lightning.pytorch.loggers import CSVLogger
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from timm.optim.muon import Muon
from torch import Tensor, nn
from torch.nn import functional

from marsight.files import staged
from marsight.networks.onboard import GROUND, NEAR, TRACKS, OnboardNetwork
from marsight.progress import Track
from marsight.training.device import has_bfloat16, lightning_trainer, quiet_lightning, slow_layers_in_float32
from marsight.training.mask_losses import binary_loss, overlap_loss, terrain_loss
from marsight.training.onboard import losses
from marsight.training.onboard.batches import Batch, Batches
from marsight.training.onboard.recipe import OnboardRecipe
from marsight.training.onboard.teacher import Targets
from marsight.vocabulary import SCENES

_WARM_UP = 0.03
_FINISH = 0.4


class _Student(lightning.LightningModule):
    """The network, with the heads that only training needs."""

    def __init__(self, recipe: OnboardRecipe, targets: Targets | None, topics: int, checkpoint: Path) -> None:
        super().__init__()
        self.recipe, self.checkpoint = recipe, checkpoint
        embedding = recipe.learned_embedding
        self.network = OnboardNetwork(recipe.backbone, recipe.width, embedding, pretrained=recipe.pretrained)
        self.to_scene = nn.Sequential(nn.Dropout(0.1), nn.Linear(embedding - 1, len(SCENES)))
        self.tracks_to_scene = nn.Linear(1, len(SCENES), bias=False)
        with torch.no_grad():
            self.tracks_to_scene.weight[:, 0] = torch.tensor([0.5 * (scene == "rover_tracks") for scene in SCENES])
        self.to_topic = nn.Linear(embedding, topics)
        self.to_frame = nn.Linear(self.network.summary_width, targets.frames.shape[1] if targets else 1)
        self.to_patches = nn.Conv2d(2 * recipe.width, targets.patches.shape[1] if targets else 1, 1)

    def training_step(self, batch: Batch) -> Tensor:
        torch.manual_seed(self.recipe.seed + self.global_step)  # dropout too is the same after resuming
        features = self.network(batch.image.contiguous(memory_format=torch.channels_last))
        logits = functional.interpolate(features.logits.float(), batch.terrain.shape[1:], mode="bilinear").contiguous()
        classes, near, embedding = logits[:, :NEAR], logits[:, NEAR], features.embedding
        scene = self.to_scene(embedding[:, :-1]) + self.tracks_to_scene(embedding[:, -1:])
        parts = {
            "terrain": terrain_loss(classes, batch.terrain),
            "overlap": overlap_loss(classes, batch.terrain),
            "is_terrain": binary_loss(near, batch.near)
            + losses.scene_share_loss(near, batch.near, batch.scene)
            + binary_loss(logits[:, GROUND], batch.ground),
            "hazard_shares": losses.hazard_share_loss(classes, near, batch.terrain, batch.near),
            "tracks": losses.tracks_loss(logits[:, TRACKS], batch.tracks),
            "scene": losses.class_loss(scene, batch.scene),
            "topic": losses.class_loss(self.to_topic(embedding), batch.topic),
            "damage": functional.mse_loss(features.damage.float(), batch.damage),
            "frame_distillation": losses.distillation_loss(self.to_frame(features.summary), batch.frame_target),
            "patch_distillation": losses.distillation_loss(self.to_patches(features.patches), batch.patch_target),
        }
        self.log_dict(parts, batch_size=len(batch.image))
        return torch.stack([weight * parts[name] for name, weight in self.recipe.losses]).sum()

    def on_train_batch_end(self, *_: Any) -> None:
        if self.global_step % self.recipe.checkpoint_every == 0 or self.global_step in (
            self.recipe.steps,
            self.recipe.all_steps,
        ):
            with staged(self.checkpoint) as partial:
                self.trainer.save_checkpoint(partial)

    def configure_optimizers(self) -> OptimizerLRScheduler:
        groups = [
            {"params": [p for p in self.parameters() if p.ndim > 1], "weight_decay": self.recipe.weight_decay},
            {"params": [p for p in self.parameters() if p.ndim <= 1], "weight_decay": 0},
        ]
        optimizer = Muon(groups, self.recipe.learning_rate, nesterov=True)

        def rate(step: int) -> float:
            first, end = self.recipe.steps, self.recipe.all_steps
            done, peak = (
                ((step + 1) / (first + 1), 1) if step < first else ((step + 1 - first) / (end + 1 - first), _FINISH)
            )
            return peak * min(done / _WARM_UP, (1 + math.cos(math.pi * done)) / 2)

        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, rate)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}


def fit(
    batches: Batches, targets: Targets | None, recipe: OnboardRecipe, checkpoint: Path, track: Track
) -> OnboardNetwork:
    """Train, going on from the checkpoint if it exists. The losses are logged beside it."""
    saved = torch.load(checkpoint, "cpu", weights_only=True) if checkpoint.exists() else None
    torch.manual_seed(recipe.seed)
    student = _Student(recipe, targets, batches.topics, checkpoint)
    start = saved["global_step"] if saved else 0
    if saved and start >= recipe.all_steps:
        student.load_state_dict(saved["state_dict"])
        return student.network.eval()

    def stream() -> Iterator[Batch]:
        steps: Iterable[int] = track(range(start, recipe.all_steps), "Training")
        yield from map(batches.at, steps)

    trainer = lightning_trainer(
        precision="bf16-mixed" if has_bfloat16() else "32-true",
        max_steps=recipe.all_steps,
        logger=CSVLogger(checkpoint.parent, name="losses"),
        log_every_n_steps=10,
    )
    student.to(memory_format=torch.channels_last)
    with quiet_lightning(), slow_layers_in_float32(student):
        trainer.fit(student, stream(), ckpt_path=checkpoint if saved else None)
    return student.network.cpu().eval()
