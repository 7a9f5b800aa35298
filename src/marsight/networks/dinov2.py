"""DINOv2-S (Oquab et al., 2023) as a row of stages, like the convolutional backbones."""

from typing import Any

import torch
from timm.layers.pos_embed import resample_abs_pos_embed
from torch import Tensor, nn

from marsight.networks.pretrained import create_backbone

_SIDE = 224


class _Tokens(nn.Module):
    """Takes any size. What is left over after the last whole patch is not seen."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        self.patches, self.first, self.positions = network.patch_embed, network.cls_token, network.pos_embed

    def forward(self, image: Tensor) -> Tensor:
        patches = self.patches.proj(image)
        positions: Tensor = resample_abs_pos_embed(self.positions, list(patches.shape[2:]), antialias=False)
        return torch.cat([self.first.expand(len(image), -1, -1), patches.flatten(2).mT], 1) + positions


class _Summary(nn.Module):
    """The class token and the mean patch."""

    def forward(self, tokens: Tensor) -> Tensor:
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1)


def dinov2_stages(pretrained: bool) -> tuple[dict[str, nn.Module], int]:
    network = create_backbone("vit_small_patch14_dinov2.lvd142m", pretrained=pretrained, img_size=_SIDE)
    blocks = {f"block{number}": nn.Sequential(block) for number, block in enumerate(network.blocks, 1)}
    return {"tokens": _Tokens(network), **blocks, "norm": network.norm, "summary": _Summary()}, 2 * network.num_features


class Dinov2Summaries(nn.Module):
    """The class token and mean patch of block 9, which keeps more of texture, and then those of the last block."""

    def __init__(self) -> None:
        super().__init__()
        *stages, norm, summary = dinov2_stages(pretrained=True)[0].values()
        self.early, self.late = nn.Sequential(*stages[:10]), nn.Sequential(*stages[10:])
        self.summarize = nn.Sequential(norm, summary)

    def forward(self, image: Tensor) -> Tensor:
        tokens = self.early(image)
        return torch.cat([self.summarize(tokens), self.summarize(self.late(tokens))], 1)
