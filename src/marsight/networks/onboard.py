"""The onboard network: one encoder, run once, under a light decoder and an embedding.

It is plain convolutions, additions and ReLU throughout, because those are what int8 makes faster.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from marsight.networks.layers import convolution
from marsight.networks.pretrained import create_backbone
from marsight.vocabulary import TERRAINS

IS_TERRAIN = len(TERRAINS)
TRACKS = IS_TERRAIN + 1


class Features(NamedTuple):
    embedding: Tensor
    """(batch, embedding). Its last entry is the strongest local evidence of wheel tracks."""
    logits: Tensor
    """(batch, 6, height / 8, width / 8): the four terrains, IS_TERRAIN and TRACKS."""
    patches: Tensor
    """(batch, 2 * width, height / 16, width / 16), for distillation."""


def _separable(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(convolution(inputs, inputs, 3, groups=inputs), convolution(inputs, outputs))


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="nearest")


class OnboardNetwork(nn.Module):
    """Takes standardized grey pictures (batch, 1, height, width) whose sides are multiples of 32."""

    def __init__(self, backbone: str, width: int, embedding: int, *, pretrained: bool = True) -> None:
        super().__init__()
        self.encoder = create_backbone(
            backbone, pretrained=pretrained, features_only=True, out_indices=(2, 3, 4), in_chans=1
        )
        fine, middle, coarse = self.encoder.feature_info.channels()
        self.from_coarse = convolution(coarse, 2 * width)
        self.from_middle = convolution(middle, 2 * width)
        self.fuse_middle = _separable(2 * width, 2 * width)
        self.narrow = convolution(2 * width, width)
        self.from_fine = convolution(fine, width)
        self.fuse_fine = _separable(width, width)
        self.classify = nn.Conv2d(width, TRACKS + 1, 3, padding=1)
        self.project = nn.Conv2d(coarse + 4 * width, embedding - 1, 1)

    def forward(self, image: Tensor) -> Features:
        fine, middle, coarse = self.encoder(image)
        patches = self.fuse_middle(_doubled(self.from_coarse(coarse)) + self.from_middle(middle))
        logits = self.classify(self.fuse_fine(_doubled(self.narrow(patches)) + self.from_fine(fine)))
        # Tracks fill a small part of a frame, and averaging over all of it would lose them.
        tracks = functional.avg_pool2d(logits[:, TRACKS:], 3, 1).amax((2, 3))
        # The maximum is scaled to the size of the means, since int8 gives all three one range.
        summaries = [coarse.mean((2, 3), True), patches.mean((2, 3), True), patches.amax((2, 3), True) / 4]
        pooled = self.project(torch.cat(summaries, 1)).flatten(1)
        return Features(torch.cat([pooled, tracks], 1), logits, patches)


class Deployed(nn.Module):
    """The outputs that the runtime reads: `embedding`, and `terrain` logits at half the input's size."""

    def __init__(self, network: OnboardNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        features = self.network(image)
        terrain = functional.interpolate(features.logits[:, :TRACKS], scale_factor=4.0, mode="bilinear")
        return features.embedding, terrain
