"""The onboard network: a trained encoder under a light decoder, and a frozen one for what it was not trained on.

It is plain convolutions, additions and ReLU throughout, because those are what int8 makes faster.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from marsight.networks.layers import convolution
from marsight.networks.pretrained import create_backbone
from marsight.vocabulary import TERRAINS

NEAR = len(TERRAINS)
GROUND = NEAR + 1
TRACKS = GROUND + 1
_GENERAL_SCALE = 0.75
_WHITENING = 0.2
_LEARNED_WEIGHT = 0.3


class Features(NamedTuple):
    logits: Tensor
    """(batch, 7, height / 8, width / 8): the four terrains, NEAR, GROUND and TRACKS."""
    broad: Tensor
    """(batch, channels, height / 32, width / 32): evidence of a scene that is averaged over the frame."""
    local: Tensor
    """Like `broad`, but its strongest cell counts, as hardware in a corner must. The last channel is wheel tracks."""
    damage: Tensor
    """(batch, 1): how degraded the frame is, from 0 to 1."""
    patches: Tensor
    """(batch, 2 * width, height / 16, width / 16), for distillation."""
    summary: Tensor
    """(batch, channels), for distillation."""

    @property
    def embedding(self) -> Tensor:
        return torch.cat([self.broad.mean((2, 3)), self.local.amax((2, 3))], 1)


def _separable(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(convolution(inputs, inputs, 3, groups=inputs), convolution(inputs, outputs))


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="nearest")


def _encoder(backbone: str, *, pretrained: bool) -> nn.Module:
    encoder: nn.Module = create_backbone(
        backbone, pretrained=pretrained, features_only=True, out_indices=(2, 3, 4), in_chans=1
    )
    return encoder


class OnboardNetwork(nn.Module):
    """Takes standardized grey pictures (batch, 1, height, width) whose sides are multiples of 32."""

    def __init__(self, backbone: str, width: int, embedding: int, *, pretrained: bool = True) -> None:
        super().__init__()
        self.encoder = _encoder(backbone, pretrained=pretrained)
        fine, middle, coarse = self.encoder.feature_info.channels()  # type: ignore[union-attr,operator]
        self.from_coarse = convolution(coarse, 2 * width)
        self.from_middle = convolution(middle, 2 * width)
        self.fuse_middle = _separable(2 * width, 2 * width)
        self.narrow = convolution(2 * width, width)
        self.from_fine = convolution(fine, width)
        self.fuse_fine = _separable(width, width)
        self.classify = nn.Conv2d(width, TRACKS + 1, 3, padding=1)
        local = max(2, embedding // 4)
        self.to_broad = nn.Conv2d(coarse, embedding - local, 1)
        self.to_local = nn.Conv2d(2 * width, local - 1, 1)
        self.to_damage = nn.Sequential(convolution(fine, 16), nn.Conv2d(16, 1, 1))
        self.summary_width: int = coarse

    def forward(self, image: Tensor) -> Features:
        fine, middle, coarse = self.encoder(image)
        patches = self.fuse_middle(_doubled(self.from_coarse(coarse)) + self.from_middle(middle))
        logits = self.classify(self.fuse_fine(_doubled(self.narrow(patches)) + self.from_fine(fine)))
        tracks = functional.avg_pool2d(logits[:, TRACKS:], 3, 1, 1)
        local = torch.cat([functional.max_pool2d(self.to_local(patches), 2), functional.max_pool2d(tracks, 4)], 1)
        damage = self.to_damage(fine).mean((2, 3))
        return Features(logits, self.to_broad(coarse), local, damage, patches, coarse.mean((2, 3)))


class GeneralEncoder(nn.Module):
    """ImageNet's features, never trained on Mars.

    Training on five scenes makes an encoder blind to what differs within one, such as a drill and a wheel. These
    features keep such differences for the classes that users add.
    """

    def __init__(self, backbone: str, embedding: int, *, pretrained: bool = True) -> None:
        super().__init__()
        self.encoder = _encoder(backbone, pretrained=pretrained)
        self.project = nn.Conv2d(self.encoder.feature_info.channels()[-1], embedding, 1)  # type: ignore[union-attr,operator]
        self.eval()

    def features(self, image: Tensor) -> Tensor:
        smaller = functional.interpolate(image, scale_factor=_GENERAL_SCALE, mode="bilinear")
        coarse: Tensor = self.encoder(smaller)[-1]
        return coarse

    def forward(self, image: Tensor) -> Tensor:
        cells: Tensor = self.project(self.features(image))
        return cells

    @torch.no_grad()
    def fit(self, pooled: Tensor) -> None:
        """Project on the leading components of these frames' mean features, partly whitened, to a length near one."""
        centre = pooled.double().mean(0)
        variances, axes = torch.linalg.eigh(torch.cov(pooled.double().T))
        count = self.project.out_channels
        variances, axes = variances.flip(0)[:count], axes.flip(1)[:, :count]
        axes = axes * axes.sum(0).sign()  # an eigenvector's sign is arbitrary, and a resumed run needs the same one
        gains = (variances + 1e-4 * variances[0] + 1e-30) ** (-_WHITENING / 2)
        weights = (axes * gains).T / (variances * gains**2).sum().clamp(min=1e-30).sqrt()
        self.project.weight.copy_(weights[..., None, None])
        assert self.project.bias is not None
        self.project.bias.copy_(-weights @ centre)


class Deployed(nn.Module):
    """Both encoders, with the outputs that the runtime reads."""

    OUTPUTS = ("embedding", "terrain", "cells", "damage")

    def __init__(self, network: OnboardNetwork, general: GeneralEncoder, learned: Tensor) -> None:
        """`learned` holds the network's embeddings of some frames. They are scaled to a minor part of the whole."""
        super().__init__()
        self.network, self.general = network, general
        self.gain = _LEARNED_WEIGHT / max(float(learned.var(0).sum().sqrt()), 1e-9)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        features, general = self.network(image), self.general(image)
        embedding = torch.cat([general.mean((2, 3)), self.gain * features.embedding], 1)
        terrain = functional.interpolate(features.logits[:, :TRACKS], scale_factor=4.0, mode="bilinear")
        spread = functional.interpolate(general, features.broad.shape[2:], mode="nearest")
        cells = torch.cat([spread, self.gain * features.broad, self.gain * features.local], 1)
        return embedding, terrain, cells, features.damage
