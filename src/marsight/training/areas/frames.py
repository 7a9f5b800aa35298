"""Frames with masks, as the segmenter and the area classifier see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from marsight.arrays import Bytes
from marsight.datasets.masks import UNLABELLED, read_mask
from marsight.datasets.sample import Dataset, Sample
from marsight.errors import DataError
from marsight.evaluation.scores import true_area
from marsight.networks.hybrid import paint
from marsight.progress import Track
from marsight.runtime.area import JUDGED, Limits
from marsight.runtime.preprocessing import Preprocessing, to_input
from marsight.runtime.terrain import resize_codes
from marsight.training.views import Augmentation, augmented
from marsight.vocabulary import TERRAINS


def preprocessing_for(dataset: Dataset, side: int) -> Preprocessing:
    """A network that is trained on grey frames alone is never shown colour."""
    colour = Preprocessing(method="rgb-imagenet", side=side)
    grey = all(sample.read(colour).pixels.ndim == 2 for sample in dataset.part("train"))
    return Preprocessing(method="grey-imagenet", side=side) if grey else colour


@dataclass(frozen=True)
class MaskedFrames:
    pictures: Sequence[Bytes]
    masks: Sequence[Bytes]
    augmentations: Sequence[Augmentation]

    @classmethod
    def read(
        cls, dataset: Dataset, split: str, preprocessing: Preprocessing, names: Sequence[Augmentation], track: Track
    ) -> Self:
        pairs = [_pair(dataset, sample, preprocessing) for sample in track(dataset.part(split), "Reading frames")]
        return cls([picture for picture, _ in pairs], [mask for _, mask in pairs], names)

    def __len__(self) -> int:
        return len(self.pictures)

    def draw(self, item: int, generator: np.random.Generator | None) -> tuple[Tensor, Tensor]:
        picture, (mask,) = augmented(self.pictures[item], [self.masks[item]], self.augmentations, generator)
        return torch.from_numpy(to_input(picture)), torch.tensor(mask).long()


def _pair(dataset: Dataset, sample: Sample, preprocessing: Preprocessing) -> tuple[Bytes, Bytes]:
    assert sample.mask is not None and dataset.scheme is not None
    frame = sample.read(preprocessing)
    mask = resize_codes(read_mask(sample.mask, dataset.scheme, frame), (preprocessing.side, preprocessing.side))
    return preprocessing.picture(frame), np.where(mask < len(TERRAINS), mask, np.uint8(UNLABELLED))


class JudgedFrames:
    """A frame, or the mask predicted for it, with its true area. A crop can change that, so it is judged anew."""

    def __init__(self, frames: MaskedFrames, predicted: Sequence[Bytes] | None, limits: Limits) -> None:
        self._frames, self._predicted, self._limits = frames, predicted, limits
        self._judged = [item for item, mask in enumerate(frames.masks) if true_area(mask, limits)]
        if len(self._judged) < 2:
            raise DataError(f"too few masks label {limits.min_ground:.0%} of their frame, which an area needs")

    def __len__(self) -> int:
        return len(self._judged)

    def draw(self, item: int, generator: np.random.Generator | None) -> tuple[Tensor, Tensor]:
        frames, index = self._frames, self._judged[item]
        masks = [frames.masks[index], *([self._predicted[index]] if self._predicted else [])]
        picture, masks = augmented(frames.pictures[index], masks, frames.augmentations, generator)
        area = true_area(masks[0], self._limits)
        if area is None:
            return self.draw(item, None)
        inputs = paint(torch.tensor(masks[1])) if self._predicted else torch.from_numpy(to_input(picture))
        return inputs, torch.tensor(JUDGED.index(area))
