"""Fit the scene head on a graph's own embeddings, and calibrate it on validation frames."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from marsight.arrays import Floats
from marsight.datasets.sample import Sample
from marsight.errors import DataError
from marsight.progress import Track
from marsight.runtime.model import Model
from marsight.runtime.scene import SceneHead

_STRENGTHS = (0.001, 0.01, 0.1)
# The last entry alone carries the evidence of tracks, so it is regularised less than each of the many others.
_TRACKS_SCALES = (1, 4, 16)
_TEMPERATURES = np.geomspace(0.25, 4, 49)


def fit_scene_head(
    model: Model, classes: tuple[str, ...], train: Sequence[Sample], val: Sequence[Sample], track: Track
) -> SceneHead:
    """Logistic regression with even class weights. Regularisation and temperature minimise the validation log loss."""
    if absent := sorted(set(classes) - {sample.label for sample in train}):
        raise DataError(f"no training frame is left for {', '.join(absent)}")
    embeddings, val_embeddings = _embed(model, train, track), _embed(model, val, track)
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
            heads += [replace(head, temperature=round(float(value), 3)) for value in _TEMPERATURES]
    return min(
        heads, key=lambda head: log_loss(val_labels, head.probabilities(val_embeddings), labels=range(len(classes)))
    )


def _embed(model: Model, samples: Sequence[Sample], track: Track) -> Floats:
    rows = []
    for analysis in track(model.map(lambda analysis: analysis, [s.path for s in samples]), "Embedding", len(samples)):
        if analysis.outputs is None:
            raise DataError(f"{analysis.result.path}: {analysis.result.error}")
        rows.append(analysis.outputs.embedding)
    return np.array(rows, np.float64)
