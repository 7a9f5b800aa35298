"""A new scene head from a few examples, in numpy alone.

The head is a regularised logistic regression. It starts from what the model already knows of a class of that name.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from marsight.arrays import Counts, Flags, Floats, Samples
from marsight.errors import DataError, ModelError
from marsight.runtime.scene import NO_CLASS, REFERENCES_A_CLASS, References, SceneHead, softmax

# Chosen on validation episodes. The temperature, for a head of new classes alone, makes confidence match accuracy.
_PENALTY_NEW, _PENALTY_KNOWN = 0.015, 1.0
_TEMPERATURE_NEW = 0.45
_STEPS = 30
_MOST_FOLDS = 50
_LANDMARKS_A_CLASS = 128


def learn(base: SceneHead | None, names: Sequence[str], examples: References, *, keep: bool = False) -> SceneHead:
    """`examples.labels` are positions in `names`. With `keep`, the base's classes stay, and come first."""
    if keep and (base is None or base.references is None):
        raise ModelError("this model folder stores no frames of its classes, so it cannot keep them; train it again")
    classes = tuple(dict.fromkeys([*(base.classes if base and keep else ()), *names]))
    if len(classes) < 2:
        raise DataError(f'"{names[0]}" is the only class; add examples of another, or keep the model\'s classes')
    new = References(examples.embeddings, np.array([classes.index(name) for name in names])[examples.labels])
    old = base.references if base and base.references else None
    all_known = base is not None and set(classes) <= set(base.classes)

    width = new.embeddings.shape[1]
    start = SceneHead(classes, np.zeros((len(classes), width)), np.zeros(len(classes)))
    if base and (keep or all_known):
        rows = np.array(
            [_as_old_classes(base, name, new.embeddings[new.labels == i]) for i, name in enumerate(classes)]
        )
        start = SceneHead(classes, rows @ base.weights / base.temperature, rows @ base.bias / base.temperature)
    taught = _joined(new, old, old.labels != NO_CLASS) if old and keep else new
    head = _fitted(start, taught, (old or new).embeddings, _PENALTY_KNOWN if all_known else _PENALTY_NEW)

    head = head if keep or all_known else replace(head, temperature=_TEMPERATURE_NEW)

    # Frames of classes that are dropped still say what an ordinary frame looks like.
    rank = np.zeros(len(new.labels), int)  # of each example within its class
    for label in np.unique(new.labels):
        rank[new.labels == label] = np.arange(np.count_nonzero(new.labels == label))
    stored = old if keep or old is None else replace(old, labels=np.full_like(old.labels, NO_CLASS))
    head = replace(head, references=_joined(stored, new, rank < REFERENCES_A_CLASS))
    if base and base.landmarks:
        labels = np.array([classes.index(name) if name in classes else NO_CLASS for name in base.classes])
        marks = References(base.landmarks.embeddings, labels[base.landmarks.labels])
        landmarks = _joined(_joined(None, marks, marks.labels != NO_CLASS), new, rank < _LANDMARKS_A_CLASS)
        head = replace(head, landmarks=landmarks, reach=base.reach)
    return replace(head, guard=base and base.judge_of_invalid)


def _as_old_classes(base: SceneHead, name: str, embeddings: Floats) -> Floats:
    """A class that is new starts as the mixture of old ones that its examples are taken for."""
    if name in base.classes:
        return np.array([float(old == name) for old in base.classes])
    return np.asarray(base.probabilities(embeddings).mean(axis=0))


def _joined(first: References | None, second: References, chosen: Flags) -> References:
    parts = [*([first] if first else []), References(second.embeddings[chosen], second.labels[chosen])]
    return References(np.concatenate([p.embeddings for p in parts]), np.concatenate([p.labels for p in parts]))


def _fitted(start: SceneHead, taught: References, ordinary: Floats, penalty: float) -> SceneHead:
    """Newton steps under Böhning's fixed bound on the Hessian, so that one factorisation serves them all."""
    centre = ordinary.mean(axis=0)
    length = max(float(np.sqrt(np.square(ordinary - centre).sum(axis=1).mean())), 1e-9)
    directions = np.asarray(taught.embeddings - centre, np.float64)
    directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-9)
    counts = np.bincount(taught.labels)[taught.labels]
    shares = (counts.min() / counts)[:, None] ** 0.5  # between equal frames and equal classes
    weighted = directions * np.sqrt(shares)
    if len(weighted) > weighted.shape[1]:  # the same axes, from a matrix that does not grow with the examples
        variances, axes = np.linalg.eigh(weighted.T @ weighted)
        spreads, axes = np.sqrt(variances.clip(0)), axes.T
    else:
        _, spreads, axes = np.linalg.svd(weighted, full_matrices=False)
    reduced, truth = directions @ axes.T, np.eye(len(start.classes))[taught.labels]
    before, change = start.logits(taught.embeddings), np.zeros((len(axes), len(start.classes)))
    for _ in range(_STEPS):
        errors = shares * (truth - softmax(before + reduced @ change))
        change += (reduced.T @ errors - penalty * change) / (spreads[:, None] ** 2 / 2 + penalty)
    weights = change.T @ axes / length
    return SceneHead(
        start.classes, (start.weights + weights).astype(np.float32), (start.bias - weights @ centre).astype(np.float32)
    )


@dataclass(frozen=True)
class Checks:
    """How good an adapted head is, as far as its own examples can tell."""

    checked: int
    """The examples that were each answered by a head that had not seen them: those of classes with two or more."""
    accuracy: float | None
    suspects: dict[str, str]
    """The examples among them that were taken for another class, and that class."""
    kept: dict[str, float]
    """For each old class that was kept, the share of its stored frames that still get the answer they got."""


def check(
    base: SceneHead | None, names: Sequence[str], examples: References, origins: Sequence[str], *, keep: bool
) -> Checks:
    """Leave-one-out; past 50 examples, they are left out in 50 groups."""
    labels = examples.labels
    testable = np.flatnonzero(np.bincount(labels)[labels] > 1)
    testable = testable[np.argsort(labels[testable], kind="stable")]  # so that no group holds a whole class
    suspects = {}
    for fold in range(min(len(testable), _MOST_FOLDS)):
        out = testable[fold::_MOST_FOLDS]
        rest = References(np.delete(examples.embeddings, out, axis=0), np.delete(labels, out))
        for index, answer in zip(
            out, _answers(learn(base, names, rest, keep=keep), examples.embeddings[out]), strict=True
        ):
            if answer != names[labels[index]]:
                suspects[origins[index]] = str(answer)
    accuracy = 1 - len(suspects) / len(testable) if len(testable) else None
    return Checks(len(testable), accuracy, suspects, _kept(base, names, examples) if base and keep else {})


def _kept(base: SceneHead, names: Sequence[str], examples: References) -> dict[str, float]:
    """Each fifth of the stored frames is answered by a head that was adapted without it."""
    assert base.references is not None
    embeddings, labels = base.references.embeddings, base.references.labels
    same = np.zeros(len(labels), bool)
    for fold in range(min(5, len(labels))):
        out: Counts = np.arange(fold, len(labels), 5)
        rest = References(np.delete(embeddings, out, axis=0), np.delete(labels, out))
        head = learn(replace(base, references=rest), names, examples, keep=True)
        same[out] = _answers(head, embeddings[out]) == _answers(base, embeddings[out])
    return {name: float(same[labels == i].mean()) for i, name in enumerate(base.classes) if (labels == i).any()}


def _answers(head: SceneHead, embeddings: Floats) -> Samples:
    return np.asarray(np.array(head.classes, object)[head.logits(embeddings).argmax(axis=1)])
