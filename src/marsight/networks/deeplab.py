"""DeepLabV3+ as published (Chen et al., 2018), on the three bases of the DeepLabV3+/EfficientNet paper."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from marsight.errors import ModelError
from marsight.networks.drn import drn_d_54, seed_from_resnet50
from marsight.networks.layers import convolution
from marsight.networks.pretrained import RESNET50, create_backbone
from marsight.vocabulary import TERRAINS

OutputStride = Literal[8, 16]
RATES: dict[OutputStride, tuple[int, int, int]] = {16: (6, 12, 18), 8: (12, 24, 36)}
_WIDTH, _SKIP = 256, 48


class Base(NamedTuple):
    body: nn.Module
    """The pretrained part. It gives the features at stride 4 and the last ones."""
    neck: nn.Module
    """Any further layers on the last features, which ImageNet did not train."""
    channels: tuple[int, int]


def _from_timm(name: str, pretrained: bool, stride: OutputStride) -> Base:
    body = create_backbone(name, pretrained=pretrained, features_only=True, out_indices=(1, 4), output_stride=stride)
    return Base(body, nn.Identity(), tuple(body.feature_info.channels()))


class DrnBody(nn.Module):
    def __init__(self, drn: nn.Sequential) -> None:
        super().__init__()
        self.early, self.late = drn[:4], drn[4:7]

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        skip = self.early(image)
        return skip, self.late(skip)


def _drn(pretrained: bool, stride: OutputStride) -> Base:
    if stride != 8:
        raise ModelError("the drn base has output stride 8; set output_stride to 8")
    drn = drn_d_54()
    if pretrained:
        seed_from_resnet50(drn, create_backbone(RESNET50))
    return Base(DrnBody(drn), drn[7:], (256, 512))


BASES: dict[str, Callable[[bool, OutputStride], Base]] = {
    "resnet": partial(_from_timm, RESNET50),
    "mobilenet": partial(_from_timm, "mobilenetv2_100.ra_in1k"),
    "drn": _drn,
}


class DeepLab(nn.Module):
    """Gives logits at the picture's size: the four terrains, then whether the pixel is terrain at all.

    That last one is ours. The paper's masks call the sky background, but AI4Mars leaves it unlabelled.
    """

    def __init__(self, base: str, stride: OutputStride, *, pretrained: bool) -> None:
        super().__init__()
        self.body, self.neck, (low, high) = BASES[base](pretrained, stride)
        dilated = (convolution(high, _WIDTH, 3, dilation=rate) for rate in RATES[stride])
        self.pyramid = nn.ModuleList([convolution(high, _WIDTH), *dilated])
        self.pooling = nn.Sequential(nn.AdaptiveAvgPool2d(1), convolution(high, _WIDTH))
        self.merge = nn.Sequential(convolution(5 * _WIDTH, _WIDTH), nn.Dropout(0.1))
        self.skip = convolution(low, _SKIP)
        self.refine = nn.Sequential(convolution(_WIDTH + _SKIP, _WIDTH, 3), convolution(_WIDTH, _WIDTH, 3))
        self.classify = nn.Conv2d(_WIDTH, len(TERRAINS) + 1, 1)

    def forward(self, image: Tensor) -> Tensor:
        low, high = self.body(image)
        high = self.neck(high)
        context = [branch(high) for branch in self.pyramid]
        merged = self.merge(torch.cat([*context, self.pooling(high).expand_as(context[0])], 1))
        refined = self.refine(torch.cat([_resized(merged, low), self.skip(low)], 1))
        return _resized(self.classify(refined).float().contiguous(), image)


def _resized(features: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(features, like.shape[2:], mode="bilinear")
