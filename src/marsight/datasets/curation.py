"""The curation protocol of the SE-ResNet-MTL paper: which frames of a set to keep. No file is touched."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from marsight.arrays import Floats
from marsight.datasets.sample import Sample
from marsight.errors import ProductError
from marsight.products import read_frame
from marsight.progress import Track, silent
from marsight.runtime import quality
from marsight.runtime.parallel import default_threads, ordered_map
from marsight.runtime.preprocessing import to_grey
from marsight.vocabulary import class_key

Cause = Literal["unreadable", "tiny", "blank", "duplicate", "version", "near-duplicate", "cap"]

_SIDE = 256
_SKETCH = 32
_NEAR = 0.9
"""The correlation of two sketches above which they show the same view."""
_CHUNK = 512


@dataclass(frozen=True)
class Dropped:
    sample: Sample
    cause: Cause
    detail: str


@dataclass(frozen=True)
class Curation:
    kept: list[Sample]
    dropped: list[Dropped]


@dataclass(frozen=True)
class _Seen:
    sample: Sample
    digest: bytes
    rank: tuple[bool, int]
    """Lower is the better copy: not a thumbnail, then more pixels."""
    sketch: Floats


def curate(samples: Sequence[Sample], *, per_sol: int = 2, track: Track = silent) -> Curation:
    """Drop unreadable, tiny and blank frames, then copies, then all but `per_sol` frames of a class from each sol.

    Blank frames stay if their class is `invalid`, which they belong to. Of several copies the best stays, and of
    equals the first. A `per_sol` of 0 sets no cap.
    """
    looks = list(track(ordered_map(_look, samples, default_threads()), "Reading", len(samples)))
    dropped = [look for look in looks if isinstance(look, Dropped)]
    frames = sorted((look for look in looks if isinstance(look, _Seen)), key=lambda frame: frame.rank)
    frames = _without_near_duplicates(_without_copies(frames, dropped), dropped)
    survivors = {frame.sample.path: frame.sample for frame in frames}

    kept, counts = [], Counter[tuple[object, ...]]()
    for sample in (survivors.pop(sample.path) for sample in samples if sample.path in survivors):
        key = sample.identity.mission, sample.sol, sample.label
        counts[key] += 1
        if per_sol and sample.sol is not None and counts[key] > per_sol:
            of_class = f" of {sample.label}" if sample.label else ""
            dropped.append(Dropped(sample, "cap", f"sol {sample.sol} already has {per_sol} frames{of_class}"))
        else:
            kept.append(sample)
    return Curation(kept, sorted(dropped, key=lambda entry: entry.sample.path))


def _look(sample: Sample) -> _Seen | Dropped:
    try:
        frame = read_frame(sample.path, min_side=_SIDE, grey=True)
    except ProductError as error:
        return Dropped(sample, "unreadable", str(error))
    if reason := quality.too_small(frame.shape):
        return Dropped(sample, "tiny", reason)
    grey = to_grey(frame, (_SIDE, _SIDE))
    if class_key(sample.label or "") != "invalid" and (reason := quality.blank(frame, grey)):
        return Dropped(sample, "blank", reason)
    if sample.sol is None and frame.identity.sol is not None:
        sample = replace(sample, columns={**sample.columns, "sol": str(frame.identity.sol)})
    # The sketch is a small picture's curvature, so that a shared horizon or vignette does not make two views alike.
    small = grey.reshape(_SKETCH, _SIDE // _SKETCH, _SKETCH, -1).mean(axis=(1, 3), dtype=np.float32)
    sketch = np.diff(np.diff(small, axis=0), axis=1).ravel()
    rank = bool(frame.identity.thumbnail), -frame.shape[0] * frame.shape[1]
    return _Seen(sample, hashlib.sha256(frame.pixels.data).digest(), rank, sketch / max(np.linalg.norm(sketch), 1e-6))


def _copy_of(frame: _Seen, original: _Seen, cause: Cause, relation: str) -> Dropped:
    conflict = f", which is labelled {original.sample.label}" if original.sample.label != frame.sample.label else ""
    return Dropped(frame.sample, cause, f"{relation} {original.sample.path}{conflict}")


def _without_copies(frames: list[_Seen], dropped: list[Dropped]) -> list[_Seen]:
    kept = []
    first: dict[Cause, dict[object, _Seen]] = defaultdict(dict)
    for frame in frames:
        if (original := first["duplicate"].setdefault(frame.digest, frame)) is not frame:
            dropped.append(_copy_of(frame, original, "duplicate", "the same pixels as"))
        elif (original := first["version"].setdefault(frame.sample.exposure, frame)) is not frame:
            dropped.append(_copy_of(frame, original, "version", "the same exposure as"))
        else:
            kept.append(frame)
    return kept


def _without_near_duplicates(frames: list[_Seen], dropped: list[Dropped]) -> list[_Seen]:
    sketches = np.array([frame.sketch for frame in frames], np.float32)
    keep = np.zeros(len(frames), bool)
    for start in range(0, len(frames), _CHUNK):
        likeness = sketches[start : start + _CHUNK] @ sketches[: start + _CHUNK].T
        for index, row in enumerate(likeness, start):
            alike = np.flatnonzero((row[:index] > _NEAR) & keep[:index])
            if alike.size:
                dropped.append(_copy_of(frames[index], frames[alike[0]], "near-duplicate", "the same view as"))
            keep[index] = not alike.size
    return [frame for frame, stays in zip(frames, keep, strict=True) if stays]
