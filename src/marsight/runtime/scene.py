"""The scene head: a linear map from the embedding to calibrated probabilities, outside the graph."""

from dataclasses import dataclass

import numpy as np

from marsight.arrays import Floats

SURE = 0.9
"""JPL's cut for showing a class in its image atlas."""


@dataclass(frozen=True)
class SceneHead:
    classes: tuple[str, ...]
    weights: Floats
    """(classes, embedding)"""
    bias: Floats
    temperature: float = 1

    def logits(self, embeddings: Floats) -> Floats:
        return np.asarray(embeddings @ self.weights.T + self.bias, np.float64) / self.temperature

    def probabilities(self, embeddings: Floats) -> Floats:
        logits = self.logits(embeddings)
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
