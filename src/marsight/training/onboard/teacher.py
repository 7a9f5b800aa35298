"""Frozen DINOv2 features, computed once a picture and cached on disk."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from marsight.arrays import Bytes
from marsight.files import staged
from marsight.networks.pretrained import create_backbone
from marsight.progress import Track
from marsight.runtime.preprocessing import standardize
from marsight.training.device import device_name, in_precision

_SIDE = 224
_GRID = 16
_BATCH = 16


@dataclass(frozen=True)
class Targets:
    """What the student imitates, centred on the training set's mean."""

    frames: Tensor
    """(pictures, 2 * width): the class token and the mean patch."""
    patches: Tensor
    """(pictures, components, 16, 16): the leading principal components of the patch tokens."""


def teacher_targets(name: str, pictures: Sequence[Bytes], components: int, cache: Path, track: Track) -> Targets:
    files = _fill_cache(name, pictures, cache / name, track)
    sample = torch.cat([_tokens(file)[1::7] for file in files[:: max(1, len(files) // 1000)]])
    centre = sample.mean(0)
    axes = torch.linalg.eigh(torch.cov(sample.T)).eigenvectors[:, -components:]
    axes = axes * axes.sum(0).sign()  # an eigenvector's sign is arbitrary, and a resumed run needs the same one
    frames, patches = [], []
    for file in files:
        tokens = _tokens(file)
        frames.append(torch.cat([tokens[0], tokens[1:].mean(0)]))
        patches.append(((tokens[1:] - centre) @ axes).T.reshape(-1, _GRID, _GRID).half())
    stacked = torch.stack(frames)
    return Targets(stacked - stacked.mean(0), torch.stack(patches))


def _tokens(file: Path) -> Tensor:
    return torch.from_numpy(np.load(file)).float()


def _fill_cache(name: str, pictures: Sequence[Bytes], folder: Path, track: Track) -> list[Path]:
    """A picture's file is named after its pixels, so a change of data or preprocessing cannot meet stale features."""
    files = [folder / f"{hashlib.sha256(standardize(picture).tobytes()).hexdigest()[:32]}.npy" for picture in pictures]
    absent = [index for index, file in enumerate(files) if not file.exists()]
    if not absent:
        return files
    device = device_name()
    teacher = create_backbone(name, img_size=_SIDE).eval().to(device)
    for start in track(range(0, len(absent), _BATCH), "Teacher features"):
        batch = absent[start : start + _BATCH]
        inputs = torch.from_numpy(np.stack([standardize(pictures[index]) for index in batch]))[:, None]
        inputs = functional.interpolate(inputs, _SIDE, mode="bicubic", antialias=True).expand(-1, 3, -1, -1)
        with torch.inference_mode(), in_precision(mixed=True):
            tokens = teacher.forward_features(inputs.to(device)).half().cpu().numpy()
        for index, features in zip(batch, tokens, strict=True):
            with staged(files[index]) as partial:
                np.save(partial, features)
    return files
