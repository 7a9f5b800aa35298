"""The paper's hybrid: a classifier that judges the area from the segmenter's mask."""

import math

import torch
from torch import Tensor, nn

from marsight.vocabulary import BIG_ROCK, NOT_TERRAIN, SAND, TERRAINS


def to_codes(logits: Tensor, terrain_cut: float) -> Tensor:
    """The runtime's `classify`, for use inside a graph."""
    is_terrain = logits[:, len(TERRAINS)] >= math.log(terrain_cut / (1 - terrain_cut))
    return torch.where(is_terrain, logits[:, : len(TERRAINS)].max(1).indices, NOT_TERRAIN)


def paint(codes: Tensor) -> Tensor:
    """A mask as a picture: red for the paper's rock, green for its quicksand, and blue for any terrain."""
    return torch.stack([codes == BIG_ROCK, codes == SAND, codes != NOT_TERRAIN], -3).float() * 4 - 2


class Hybrid(nn.Module):
    def __init__(self, segmenter: nn.Module, classifier: nn.Module, terrain_cut: float) -> None:
        super().__init__()
        self.segmenter, self.classifier, self.terrain_cut = segmenter, classifier, terrain_cut

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        terrain = self.segmenter(image)
        return terrain, self.classifier(paint(to_codes(terrain, self.terrain_cut)))
