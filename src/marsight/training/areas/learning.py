"""The segmenter learns from masks, and then the classifier from what the segmenter predicts."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from marsight.arrays import Bytes
from marsight.datasets.masks import UNLABELLED
from marsight.datasets.sample import Dataset
from marsight.networks.classifier import Classifier
from marsight.networks.deeplab import DeepLab, DrnBody
from marsight.networks.hybrid import to_codes
from marsight.networks.pretrained import RESNET50, create_backbone
from marsight.progress import Track
from marsight.runtime.area import JUDGED
from marsight.runtime.preprocessing import Preprocessing
from marsight.runtime.terrain import TerrainSettings
from marsight.training.areas.frames import JudgedFrames, MaskedFrames, preprocessing_for
from marsight.training.areas.recipe import AreaRecipe
from marsight.training.device import check_devices, device_name, in_precision, on_device
from marsight.training.loop import History, fit
from marsight.training.mask_losses import binary_loss, overlap_loss, terrain_loss
from marsight.training.supervised import Supervised
from marsight.vocabulary import TERRAINS

TERRAIN = TerrainSettings()
"""The most likely class, as in the paper: no offsets and no added caution."""
_STEM_STEPS, _BATCH = 300, 8


@dataclass
class AreaLearner:
    """Its networks are made at once, so that weights which cannot be fetched are refused before any training."""

    recipe: AreaRecipe
    dataset: Dataset
    devices: int
    track: Track

    def __post_init__(self) -> None:
        self.segmenter: DeepLab | None = None
        self.classifier: Classifier | None = None
        if settings := self.recipe.segmenter:
            check_devices(self.devices, settings.schedule.batch)
            torch.manual_seed(self.recipe.seed)
            self.segmenter = DeepLab(settings.base, settings.output_stride, pretrained=settings.pretrained)
        if judge := self.recipe.classifier:
            check_devices(self.devices, judge.schedule.batch)
            torch.manual_seed(self.recipe.seed)
            self.classifier = Classifier.on(judge.backbone, len(JUDGED), pretrained=judge.pretrained)

    @cached_property
    def preprocessing(self) -> Preprocessing:
        return preprocessing_for(self.dataset, self.recipe.side)

    @cached_property
    def _frames(self) -> list[MaskedFrames]:
        return [
            MaskedFrames.read(self.dataset, split, self.preprocessing, self.recipe.augmentations, self.track)
            for split in ("train", "val")
        ]

    def learn(self, segmenter_folder: Path, classifier_folder: Path) -> dict[str, History]:
        histories = {}
        for part, network, settings, lesson, folder in (
            ("segmenter", self.segmenter, self.recipe.segmenter, self._masks, segmenter_folder),
            ("classifier", self.classifier, self.recipe.classifier, self._areas, classifier_folder),
        ):
            if network and settings:
                network.to(memory_format=torch.channels_last)
                histories[part] = fit(
                    network,
                    lesson,
                    settings.schedule,
                    folder,
                    seed=self.recipe.seed,
                    devices=self.devices,
                    track=self.track,
                )
        return histories

    def _masks(self) -> Supervised:
        assert self.segmenter and self.recipe.segmenter
        train, val = self._frames
        if self.recipe.segmenter.pretrained and isinstance(self.segmenter.body, DrnBody):
            self._imitate_resnet_stem(self.segmenter.body.early, train)
        return Supervised(self.segmenter, train, val, _mask_loss, len(TERRAINS), mixed=self.recipe.mixed_precision)

    def _areas(self) -> Supervised:
        assert self.classifier
        train, val = (JudgedFrames(frames, self._predicted(frames), self.recipe.limits) for frames in self._frames)
        loss = functional.cross_entropy
        return Supervised(self.classifier, train, val, loss, len(JUDGED), mixed=self.recipe.mixed_precision)

    @torch.no_grad()
    def _predicted(self, frames: MaskedFrames) -> list[Bytes] | None:
        if self.segmenter is None:
            return None
        masks = []
        self.segmenter.to(device_name())
        for item in self.track(range(len(frames)), "Predicting masks"):
            with in_precision(mixed=self.recipe.mixed_precision):
                logits = self.segmenter(on_device(frames.draw(item, None)[0][None], self.segmenter))
            masks.append(to_codes(logits, TERRAIN.terrain_cut)[0].byte().cpu().numpy())
        self.segmenter.cpu()
        return masks

    def _imitate_resnet_stem(self, early: nn.Sequential, frames: MaskedFrames) -> None:
        """DRN's first levels have no match in ResNet-50. Left random, they would feed its seeded levels noise."""
        resnet = nn.Sequential(*list(create_backbone(RESNET50).children())[:5]).eval().to(device_name())
        optimizer = torch.optim.Adam(early.to(device_name()).train().parameters())
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.005, _STEM_STEPS)
        generator = np.random.default_rng(self.recipe.seed)
        for _ in self.track(range(_STEM_STEPS), "Seeding DRN's first levels"):
            views = [frames.draw(item, generator)[0] for item in generator.integers(len(frames), size=_BATCH)]
            corners = on_device(torch.stack(views)[..., -64:, -64:], early)
            with torch.no_grad():
                target = resnet(corners)
            optimizer.zero_grad()
            functional.mse_loss(early(corners), target).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            schedule.step()
        early.cpu().zero_grad()


def _mask_loss(logits: Tensor, mask: Tensor) -> Tensor:
    """The paper names no loss. This is the bundled model's, so that the two are compared on equal terms."""
    classes, is_terrain = logits[:, : len(TERRAINS)], logits[:, len(TERRAINS)]
    labelled = (mask != UNLABELLED).long()
    return terrain_loss(classes, mask) + 0.7 * overlap_loss(classes, mask) + binary_loss(is_terrain, labelled)
