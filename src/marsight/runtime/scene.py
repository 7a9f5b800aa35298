"""The scene head: a linear map from the embedding to calibrated probabilities, outside the graph."""

from dataclasses import dataclass

import numpy as np

from marsight.arrays import Counts, Floats

SURE = 0.9
"""JPL's cut for showing a class in its image atlas."""
REFERENCES_A_CLASS = 32
NO_CLASS = -1


@dataclass(frozen=True)
class References:
    """Embeddings, with each one's position in a head's classes or NO_CLASS."""

    embeddings: Floats
    labels: Counts


@dataclass(frozen=True)
class SceneHead:
    classes: tuple[str, ...]
    weights: Floats
    """(classes, embedding)"""
    bias: Floats
    temperature: float = 1
    references: References | None = None
    """A few frames of each class. They stand in for the training set when the model is adapted."""
    guard: "SceneHead | None" = None
    """In an adapted head, the trained one that knows `invalid`. Adapting must not turn such a frame into a `pass`."""

    def logits(self, embeddings: Floats) -> Floats:
        return np.asarray(embeddings @ self.weights.T + self.bias, np.float64) / self.temperature

    def probabilities(self, embeddings: Floats) -> Floats:
        return softmax(self.logits(embeddings))

    def scores(self, embedding: Floats) -> dict[str, float]:
        return dict(zip(self.classes, self.probabilities(embedding).tolist(), strict=True))

    @property
    def judge_of_invalid(self) -> "SceneHead | None":
        return self.guard or (self if "invalid" in self.classes else None)


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
