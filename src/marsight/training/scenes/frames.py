"""Labelled frames as the trainable part of a classifier sees them. Whatever is frozen runs once, and is cached."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from marsight.arrays import Bytes
from marsight.progress import Track
from marsight.runtime.preprocessing import to_input
from marsight.training.device import device_name, in_precision, on_device
from marsight.training.views import Augmentation, augmented

_BATCH = 8


class Frames:
    """A new view of a frame at each draw, through the frozen stages."""

    def __init__(
        self,
        pictures: Sequence[Bytes],
        labels: Sequence[int],
        augmentations: Sequence[Augmentation],
        frozen: nn.Sequential,
        *,
        mixed: bool,
    ) -> None:
        self._pictures, self._augmentations, self._frozen, self._mixed = pictures, augmentations, frozen, mixed
        self.labels = torch.tensor(labels)

    def __len__(self) -> int:
        return len(self._pictures)

    def draw(self, item: int, generator: np.random.Generator | None) -> tuple[Tensor, Tensor]:
        return self.inputs([item], generator)[0], self.labels[item]

    def inputs(self, items: Sequence[int], generator: np.random.Generator | None) -> Tensor:
        views = [to_input(augmented(self._pictures[item], (), self._augmentations, generator)[0]) for item in items]
        inputs = torch.from_numpy(np.stack(views))
        if not self._frozen:
            return inputs
        self._frozen.eval().to(device_name())
        with torch.no_grad(), in_precision(mixed=self._mixed):
            outputs: Tensor = self._frozen(on_device(inputs, self._frozen))
        return outputs.cpu()

    def cached(self, views: int | None, seed: int, track: Track) -> "Frames | CachedFrames":
        """The plain view and `views` - 1 random ones of each frame. With nothing frozen there is nothing to save."""
        if views is None or not self._frozen:
            return self
        generator, items = np.random.default_rng(seed), range(len(self))
        batches = [(view, items[start : start + _BATCH]) for view in range(views) for start in items[::_BATCH]]
        outputs = [self.inputs(batch, generator if view else None) for view, batch in track(batches, "Frozen features")]
        return CachedFrames(torch.unflatten(torch.cat(outputs), 0, (views, len(self))), self.labels)


class CachedFrames:
    def __init__(self, features: Tensor, labels: Tensor) -> None:
        """`features` is (views, frames, ...), and the first view is the plain one."""
        self._features, self.labels = features, labels

    def __len__(self) -> int:
        return len(self.labels)

    def draw(self, item: int, generator: np.random.Generator | None) -> tuple[Tensor, Tensor]:
        return self._features[generator.integers(len(self._features)) if generator else 0, item], self.labels[item]

    def inputs(self, items: Sequence[int], generator: np.random.Generator | None) -> Tensor:
        return self._features[generator.integers(len(self._features), size=len(items)) if generator else 0, list(items)]


class Balanced:
    """Draws every class equally often, and within a class each frame."""

    def __init__(self, frames: Frames | CachedFrames) -> None:
        self._frames = frames
        self._members = [np.flatnonzero(frames.labels.numpy() == label) for label in np.unique(frames.labels)]

    def __len__(self) -> int:
        return len(self._frames)

    def draw(self, item: int, generator: np.random.Generator | None) -> tuple[Tensor, Tensor]:
        members = self._members[item % len(self._members)]
        return self._frames.draw(int(generator.choice(members)) if generator else item, generator)
