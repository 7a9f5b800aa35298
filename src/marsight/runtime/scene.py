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
        """A linear head is surest far from all that it has seen, so a strange frame's confidence has a ceiling."""
        even, plain = 1 / len(self.classes), softmax(self.logits(embeddings))
        lowest = 0.85 if self.guard else 0.55  # a frame far from a class's few examples is still often of that class
        ceiling = np.interp(self.strangeness(embeddings), (0, 0.05, 1), (1, 0.89, lowest))
        kept = np.minimum(1, (ceiling - even) / np.maximum(plain.max(axis=-1) - even, 1e-12))[..., None]
        return np.asarray(kept * plain + (1 - kept) * even)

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
