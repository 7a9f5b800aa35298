"""The scene head: a linear map from the embedding to calibrated probabilities, outside the graph."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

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

    @cached_property
    def _squares(self) -> Floats:
        return np.asarray(np.square(self.embeddings).sum(axis=1))

    def distance(self, embeddings: Floats) -> Floats:
        """From each embedding to the nearest of these."""
        nearest = (self._squares - 2 * (embeddings @ self.embeddings.T)).min(axis=-1)
        return np.asarray(np.sqrt(np.maximum(nearest + np.square(embeddings).sum(axis=-1), 0)))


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
    landmarks: References | None = None
    """Points that cover each class's frames."""
    reach: float | None = None
    """Nearly every frame of a class is within this distance of a landmark."""

    def logits(self, embeddings: Floats) -> Floats:
        return np.asarray(embeddings @ self.weights.T + self.bias, np.float64) / self.temperature

    def strangeness(self, embeddings: Floats) -> Floats:
        """0 within reach of a landmark, rising to 1 at one and a half times that."""
        if self.landmarks is None or self.reach is None:
            return np.zeros(embeddings.shape[:-1])
        return np.asarray((2 * (self.landmarks.distance(embeddings) / self.reach - 1)).clip(0, 1), np.float64)

    def probabilities(self, embeddings: Floats) -> Floats:
        """A linear head is surest far from all that it has seen, so a strange frame's are drawn toward even ones."""
        doubt = 0.95 * self.strangeness(embeddings)[..., None]  # under 1, so that the best class stays the best
        return np.asarray((1 - doubt) * softmax(self.logits(embeddings)) + doubt / len(self.classes))

    def answers(self, embeddings: Floats) -> Iterator[dict[str, Any]]:
        """For each row, the fields of a Result that tell its scene."""
        for row in self.probabilities(embeddings).tolist():
            scores = dict(zip(self.classes, row, strict=True))
            best = max(scores, key=scores.__getitem__)
            yield {"scene": best, "confidence": scores[best], "sure": scores[best] >= SURE, "scores": scores}

    @property
    def judge_of_invalid(self) -> "SceneHead | None":
        return self.guard or (self if "invalid" in self.classes else None)


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
