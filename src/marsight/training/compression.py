"""`marsight export --int8`: quantize any model folder, and hand it over only if it is as good and faster."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from marsight.datasets.layouts import open_data, open_one
from marsight.datasets.sample import Dataset, Sample
from marsight.errors import DataError, ModelError
from marsight.evaluation import Evaluation, evaluate_set
from marsight.evaluation.latency import latencies
from marsight.evaluation.protocol import can_score
from marsight.progress import Track, silent
from marsight.runtime.folder import check_free, locate
from marsight.runtime.model import Model, load
from marsight.training.card import with_card
from marsight.training.quantization import int8_graphs, is_int8
from marsight.training.workspace import data_of

_CALIBRATION_FRAMES, _CHECKED_FRAMES, _COMPARED_FRAMES = 64, 600, 100
_LEAST_FRAMES = 8
_LEAST_OF_A_CLASS = 20
_CLASS_ALLOWANCE = 5
"""A class may lose this many times the whole model's limit, since it has fewer frames and so more noise."""


@dataclass(frozen=True)
class _Trial:
    method: str
    model: Model
    scores: Evaluation | None
    agreement: dict[str, float]
    milliseconds: tuple[float, float]
    faults: list[str]


def export(
    model: str | os.PathLike[str],
    out: str | os.PathLike[str],
    data: str | os.PathLike[str] | None = None,
    *,
    only: str | None = None,
    max_loss: float = 0.02,
    accept: bool = False,
    track: Track = silent,
) -> Model:
    """Write the model in int8 to the folder `out`. One that is int8 already is copied as it is.

    `data` holds real frames, with labels if possible; by default it is what the model was trained on. A result that
    is slower, or loses more than `max_loss`, is refused unless you `accept` it.
    """
    check_free(Path(out))
    original, folder = load(model), Path(out).resolve()
    if is_int8(original.parts.graph):
        original.save(folder)
        return original
    if data is None:
        data, only = data_of(locate(model))
    dataset = _open(Path(data), only, original)
    calibration, checked = _drawn(dataset)
    preprocessing = original.parts.preprocessing
    square = [preprocessing.picture(sample.read(preprocessing)) for sample in calibration]
    pictures = [picture[: preprocessing.side, : preprocessing.side] for picture in square]
    before = evaluate_set(checked, original, track=track) if can_score(checked, original) else None
    trials = [
        _tried(method, Model(replace(original.parts, graph=graph)), original, before, checked, max_loss, track)
        for method, graph in int8_graphs(original.parts.graph, pictures)
    ]
    best = min(trials, key=lambda trial: (len(trial.faults), trial.milliseconds[1]))
    if best.faults and not accept:
        raise ModelError(f"int8 was not written: {'; '.join(best.faults)}. Keep the float model, or pass --accept")

    evaluations = {}
    if before and best.scores:
        evaluations[dataset.name, before.split] = {"float32": before, "int8": best.scores}
        if before.split == "val" and "test" in dataset.splits:
            models = {"float32": original, "int8": best.model}
            evaluations[dataset.name, "test"] = {k: evaluate_set(dataset, m, "test", track) for k, m in models.items()}
    record = {
        "base": original.parts.name,
        "data": dataset.name,
        "bytes": [len(original.parts.graph), len(best.model.parts.graph)],
        **{name: getattr(best, name) for name in ("method", "agreement", "milliseconds", "faults")},
    }
    provenance = original.parts.provenance | {"precision": "int8", "int8": record}
    small = Model(with_card(replace(best.model.parts, name=folder.name, provenance=provenance), "int8", evaluations))
    small.save(folder)
    return small


def _open(data: Path, only: str | None, model: Model) -> Dataset:
    """Of a data root, the first set that the model can be scored on. Frames without labels will do too."""
    try:
        found = open_data(data, only)
    except DataError:
        return open_one(data, only, unlabelled=True)
    return next((dataset for dataset in found if can_score(dataset, model)), found[0])


def _drawn(dataset: Dataset) -> tuple[list[Sample], Dataset]:
    """Frames to calibrate on and other frames to check on, none of them from a test part."""
    order = np.random.default_rng(0).permutation(len(dataset.samples))
    usable = [sample for sample in (dataset.samples[at] for at in order) if sample.split != "test"]
    if len(usable) < _LEAST_FRAMES:
        raise DataError(f"calibrating and checking need {_LEAST_FRAMES} frames, and {dataset.name} has {len(usable)}")
    calibration, checked = ([sample for sample in usable if sample.split == split] for split in ("train", "val"))
    if not (calibration and checked):
        count = min(_CALIBRATION_FRAMES, len(usable) // 2)
        calibration, checked = usable[:count], [replace(sample, split=None) for sample in usable[count:]]
    return calibration[:_CALIBRATION_FRAMES], replace(dataset, samples=tuple(checked[:_CHECKED_FRAMES]))


def _tried(
    method: str, model: Model, original: Model, before: Evaluation | None, checked: Dataset, most: float, track: Track
) -> _Trial:
    paths = [sample.path for sample in checked.samples]
    scores = before and evaluate_set(checked, model, track=track)
    agreement = _agreement(original, model, paths[:_COMPARED_FRAMES])
    if before and scores:
        faults = losses(before, scores, most)
    else:  # an answer that changes is not always one that turns wrong
        faults = [
            f"{1 - share:.0%} of the {name} change" for name, share in agreement.items() if share < 1 - 2.5 * most
        ]
    slow, fast = latencies([original, model], checked.samples)
    if fast > slow:
        faults.append(f"it is slower ({fast:.1f} ms against {slow:.1f})")
    return _Trial(method, model, scores, agreement, (slow, fast), faults)


def losses(before: Evaluation, after: Evaluation, most: float) -> list[str]:
    """A phrase for each figure, of the whole set or of a class, that int8 makes too much worse."""

    def figures(scores: Evaluation) -> dict[tuple[str, float], float | None]:
        found = {}
        if scene := scores.scene:
            found["scene accuracy", most] = scene.accuracy
            common = {name: row for name, row in scene.classes.items() if (row["frames"] or 0) >= _LEAST_OF_A_CLASS}
            found |= {(f"recall of {name}", _CLASS_ALLOWANCE * most): row["recall"] for name, row in common.items()}
        if terrain := scores.terrain:
            found["mIoU", most] = terrain.miou
            found |= {(f"IoU of {name}", _CLASS_ALLOWANCE * most): row["iou"] for name, row in terrain.classes.items()}
        if area := scores.area:
            found["area accuracy", most] = area.accuracy
            found["the share of dangerous frames not called safe", most] = 1 - (area.dangerous_called_safe or 0)
        return found

    old, new = figures(before), figures(after)
    return [
        f"{name} falls from {was:.3f} to {now:.3f}"
        for (name, limit), was in old.items()
        if was is not None and was - (now := new[name, limit] or 0) > limit
    ]


def _agreement(first: Model, second: Model, paths: Sequence[Path]) -> dict[str, float]:
    same: dict[str, list[float]] = {"scenes": [], "verdicts": [], "mask pixels": []}
    for one, other in zip(first.analyze(paths), second.analyze(paths), strict=True):
        for name, field in zip(same, ("scene", "area", "mask"), strict=True):
            if not one.error and getattr(one, field) is not None:
                same[name].append(float(np.mean(getattr(one, field) == getattr(other, field))))
    return {name: float(np.mean(values)) for name, values in same.items() if values}
