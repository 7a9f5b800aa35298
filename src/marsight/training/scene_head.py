"""Fit the scene head on a graph's own embeddings, and calibrate it on validation frames."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from sklearn.utils import compute_sample_weight

from marsight.arrays import Floats
from marsight.datasets.sample import Sample
from marsight.errors import DataError
from marsight.evaluation.embeddings import embed
from marsight.progress import Track
from marsight.runtime.model import Model
from marsight.runtime.scene import REFERENCES_A_CLASS, References, SceneHead

_STRENGTHS = (0.001, 0.01, 0.1)
# The last entry alone carries the evidence of tracks, so it is regularised less than each of the many others.
_TRACKS_SCALES = (1, 4, 16)
_OFFSET_PENALTY = 0.005


def fit_scene_head(
    model: Model, classes: tuple[str, ...], train: Sequence[Sample], val: Sequence[Sample], track: Track
) -> SceneHead:
    """Logistic regression with even class weights. Its regularisation is chosen, and it is calibrated, on `val`."""
    if absent := sorted(set(classes) - {sample.label for sample in train}):
        raise DataError(f"no training frame is left for {', '.join(absent)}")
    embeddings, val_embeddings = (embed(model, part, track).astype(np.float64) for part in (train, val))
    labels, val_labels = ([classes.index(sample.label or "") for sample in part] for part in (train, val))
    centre, spread = embeddings.mean(axis=0), embeddings.std(axis=0) + 1e-6

    heads = []
    for tracks_scale in _TRACKS_SCALES:
        scale = np.append(1 / spread[:-1], tracks_scale / spread[-1])
        for strength in _STRENGTHS:
            fitted = LogisticRegression(C=strength, class_weight="balanced", max_iter=1000)
            fitted.fit((embeddings - centre) * scale, labels)
            weights = fitted.coef_ * scale
            head = SceneHead(
                classes, weights.astype(np.float32), (fitted.intercept_ - weights @ centre).astype(np.float32)
            )
            heads.append(calibrated(head, val_embeddings, val_labels))
    best = min(heads, key=lambda head: _even_log_loss(head, val_embeddings, val_labels))
    chosen = choose_references(labels)
    return replace(best, references=References(embeddings[chosen].astype(np.float32), np.array(labels)[chosen]))


def choose_references(labels: Sequence[int]) -> list[int]:
    """The positions of a few frames of each class, drawn at random."""
    order = np.random.default_rng(0).permutation(len(labels)).tolist()
    return [
        index
        for label in sorted(set(labels))
        for index in [i for i in order if labels[i] == label][:REFERENCES_A_CLASS]
    ]


def calibrated(head: SceneHead, embeddings: Floats, labels: Sequence[int], *, offsets: bool = True) -> SceneHead:
    """Fit a temperature and an offset for each class, as if the classes were equally common.

    The offsets matter for a rare class: the network has learned its few training frames by heart, and so the head
    expects stronger evidence of it than new frames give.
    """

    def changed(values: Floats) -> SceneHead:
        return replace(head, bias=head.bias + offsets * values[1:], temperature=float(np.exp(values[0])))

    def cost(values: Floats) -> float:
        return _even_log_loss(changed(values), embeddings, labels) + _OFFSET_PENALTY * float(values @ values)

    best = changed(minimize(cost, np.zeros(1 + len(head.classes))).x)
    return replace(best, bias=best.bias.astype(np.float32), temperature=float(f"{best.temperature:.3g}"))


def _even_log_loss(head: SceneHead, embeddings: Floats, labels: Sequence[int]) -> float:
    right = head.probabilities(embeddings)[range(len(labels)), labels]
    return float(np.average(-np.log(right + 1e-12), weights=compute_sample_weight("balanced", labels)))
