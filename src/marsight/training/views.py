"""The two papers' augmentations. Those that move pixels move the image and its masks alike."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torchvision.transforms.v2 import InterpolationMode, functional

from marsight.arrays import Bytes
from marsight.datasets.masks import UNLABELLED

Augmentation = Literal["flip", "brightness", "contrast", "crop", "colour", "shift", "scale", "noise", "rotate"]


class _View(NamedTuple):
    image: Tensor
    masks: tuple[Tensor, ...]

    def moved(self, move: Callable[..., Tensor], *arguments: Any, **options: Any) -> "_View":
        """What comes in from outside the frame is black and unlabelled."""
        image = move(self.image, *arguments, interpolation=InterpolationMode.BILINEAR, **options)
        nearest = {"interpolation": InterpolationMode.NEAREST_EXACT}
        if move is functional.affine:
            nearest = {"interpolation": InterpolationMode.NEAREST, "fill": UNLABELLED}
        return _View(image, tuple(move(mask, *arguments, **nearest, **options) for mask in self.masks))

    def affine(self, angle: float = 0, shift: Iterable[float] = (0, 0), scale: float = 1) -> "_View":
        return self.moved(functional.affine, angle, list(shift), scale, [0, 0])

    def toned(self, adjust: Callable[[Tensor, float], Tensor], factor: float) -> "_View":
        return _View(adjust(self.image, factor), self.masks)


def _flip(view: _View, _: Generator) -> _View:
    return _View(view.image.flip(-1), tuple(mask.flip(-1) for mask in view.masks))


def _crop(view: _View, generator: Generator) -> _View:
    side = view.image.shape[-1]
    size = (side * generator.uniform(0.7, 1, 2)).astype(int)
    return view.moved(
        functional.resized_crop, *generator.integers(side - size + 1).tolist(), *size.tolist(), [side] * 2
    )


def _colour(view: _View, generator: Generator) -> _View:
    view = view.toned(functional.adjust_saturation, generator.uniform(0, 1.5))
    gains = torch.from_numpy(generator.uniform(0.8, 1.2) * generator.uniform(0.9, 1.1, (3, 1, 1))).float()
    return _View((view.image * gains).clamp(0, 255).byte(), view.masks)


def _noise(view: _View, generator: Generator) -> _View:
    noise = generator.standard_normal(view.image.shape[1:], np.float32) * generator.uniform(0, 4)
    return _View((view.image + torch.from_numpy(noise)).round().clamp(0, 255).byte(), view.masks)


# Neither paper gives a strength. These leave a frame one that a rover could have taken.
_AUGMENTATIONS: dict[Augmentation, Callable[[_View, Generator], _View]] = {
    "flip": _flip,
    "crop": _crop,
    "brightness": lambda view, generator: view.toned(functional.adjust_brightness, generator.uniform(0.8, 1.2)),
    "contrast": lambda view, generator: view.toned(functional.adjust_contrast, generator.uniform(0.8, 1.2)),
    "colour": _colour,
    "noise": _noise,
    "shift": lambda view, generator: view.affine(
        shift=(generator.uniform(-0.1, 0.1, 2) * view.image.shape[-1]).round()
    ),
    "scale": lambda view, generator: view.affine(scale=generator.uniform(0.85, 1.3)),
    "rotate": lambda view, generator: view.affine(angle=generator.uniform(-12, 12)),
}


def augmented(
    picture: Bytes, masks: Sequence[Bytes], names: Sequence[Augmentation], generator: Generator | None
) -> tuple[Bytes, list[Bytes]]:
    """Apply each named augmentation with a chance of one half, to a square colour picture and its masks."""
    if generator is None:
        return picture, list(masks)
    view = _View(torch.tensor(picture).permute(2, 0, 1), tuple(torch.tensor(mask)[None] for mask in masks))
    for name, augment in _AUGMENTATIONS.items():
        if name in names and generator.random() < 0.5:
            view = augment(view, generator)
    return view.image.permute(1, 2, 0).numpy(), [mask[0].numpy() for mask in view.masks]
