"""Fit the scene head on a graph's own embeddings, and calibrate it on validation frames."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.optimize import minimize
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.utils import compute_sample_weight

from marsight.arrays import Counts, Floats
from marsight.errors import DataError
from marsight.runtime.scene import REFERENCES_A_CLASS, References, SceneHead

_STRENGTHS = (0.3, 3, 30, 300)
_PRIORS = (0, 0.5, 1)
"""Powers of a class's size, as its weight: from even classes to the set's own shares."""
_OFFSET_PENALTY = 0.005
_LANDMARKS = 256
_WITHIN_REACH = 0.97


def fit_scene_head(
    classes: tuple[str, ...],
    seen: References,
    val: References,
    *,
    even: bool,
    gains: Sequence[Floats | float] = (1,),
    sizes: Counts | None = None,
) -> SceneHead:
    """Logistic regression. Its regularisation and class weights are chosen, and it is calibrated, on `val`.

    With `even` the classes are taken as equally common. `gains` are the scalings of the embedding's entries to try: a
    larger entry is regularised less. `sizes` counts each class's frames, where `seen` holds views of them too.
    """
    rows = np.bincount(seen.labels, minlength=len(classes))
    if not rows.all():
        raise DataError(f"no training frame is left for {classes[rows.argmin()]}")
    centre = seen.embeddings.mean(axis=0, dtype=np.float64)
    centred = seen.embeddings - centre
    heads = []
    for gain, prior, strength in product(gains, [0] if even else _PRIORS, _STRENGTHS):
        scale = gain / max(float(np.sqrt(np.square(centred * gain).sum(axis=1).mean())), 1e-9)
        shares = ((rows if sizes is None else sizes) ** prior / rows)[seen.labels]
        fitted = LogisticRegression(C=strength, max_iter=1000).fit(centred * scale, seen.labels, shares / shares.mean())
        weights, bias = fitted.coef_ * scale, fitted.intercept_
        if len(classes) == 2:  # scikit-learn then gives the second class's log odds alone
            weights, bias = np.vstack([0 * weights, weights]), np.append(0, bias)
        head = SceneHead(classes, weights.astype(np.float32), (bias - weights @ centre).astype(np.float32))
        heads.append(calibrated(head, val, even=even, offsets=even))
    return remembering(min(heads, key=lambda head: _log_loss(head, val, even)), seen, val.embeddings)


def remembering(head: SceneHead, seen: References, val: Floats) -> SceneHead:
    """Add what a head keeps of its training frames: references for adapting, and landmarks to tell a strange frame."""
    chosen = choose_references(seen.labels.tolist())
    shares = np.sqrt(np.bincount(seen.labels))
    centres = []
    for label, share in enumerate(shares / shares.sum()):
        members = np.unique(seen.embeddings[seen.labels == label], axis=0).astype(np.float64)
        count = min(len(members), max(8, round(share * _LANDMARKS)))
        centres.append(KMeans(count, n_init=1, random_state=0).fit(members).cluster_centers_)
    labels = np.arange(len(centres)).repeat([len(points) for points in centres])
    landmarks = References(np.concatenate(centres).astype(np.float32), labels)
    reach = max(float(f"{np.quantile(landmarks.distance(val), _WITHIN_REACH):.3g}"), 1e-6)
    references = References(seen.embeddings[chosen], seen.labels[chosen])
    return replace(head, references=references, landmarks=landmarks, reach=reach)


def choose_references(labels: Sequence[int]) -> list[int]:
    """The positions of a few frames of each class, drawn at random."""
    order = np.random.default_rng(0).permutation(len(labels)).tolist()
    return [
        index
        for label in sorted(set(labels))
        for index in [i for i in order if labels[i] == label][:REFERENCES_A_CLASS]
    ]


def calibrated(head: SceneHead, val: References, *, even: bool = True, offsets: bool = True) -> SceneHead:
    """Fit a temperature and an offset for each class; with `even`, as if the classes were equally common.

    The offsets matter for a rare class: the network has learned its few training frames by heart, and so the head
    expects stronger evidence of it than new frames give.
    """

    def changed(values: Floats) -> SceneHead:
        bias = head.bias + values[1:] if offsets else head.bias
        return replace(head, bias=bias, temperature=float(np.exp(values[0])))

    def cost(values: Floats) -> float:
        return _log_loss(changed(values), val, even) + _OFFSET_PENALTY * float(values @ values)

    best = changed(minimize(cost, np.zeros(1 + offsets * len(head.classes))).x)
    return replace(best, bias=best.bias.astype(np.float32), temperature=float(f"{best.temperature:.3g}"))


def _log_loss(head: SceneHead, val: References, even: bool) -> float:
    right = head.probabilities(val.embeddings.astype(np.float64))[range(len(val.labels)), val.labels]
    weights = compute_sample_weight("balanced", val.labels) if even else None
    return float(np.average(-np.log(right + 1e-12), weights=weights))
