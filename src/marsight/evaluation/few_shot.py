"""The two few-shot protocols, and their scores."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from marsight.arrays import Counts, Flags
from marsight.datasets.episodes import WAYS, Episodes, EpisodeSampler, one_file_an_exposure, shortage_of
from marsight.datasets.labelled import in_classes
from marsight.datasets.layouts import open_one
from marsight.datasets.sample import Sample
from marsight.errors import DataError
from marsight.evaluation.embeddings import embed
from marsight.evaluation.metrics import Confusion, mean_interval
from marsight.evaluation.scores import Table, to_table
from marsight.progress import Track, silent
from marsight.runtime.adaptation import learn
from marsight.runtime.model import Model, as_model
from marsight.runtime.scene import References
from marsight.vocabulary import class_key

Protocol = Literal["known classes", "unseen classes"]
EPISODES = 600


def unseen_frames(samples: Sequence[Sample], shots: int) -> tuple[list[Sample], list[str]]:
    """One file an exposure, and the classes. Those too small for an episode are left out if five others remain."""
    samples = sorted(one_file_an_exposure(samples), key=lambda sample: sample.path)
    classes = sorted({sample.label for sample in samples if sample.label})
    usable = [name for name in classes if not shortage_of(samples, name, shots)]
    classes = usable if len(usable) >= WAYS else classes
    return [sample for sample in samples if sample.label in classes], classes


def are_right(answers: Counts) -> Flags:
    """`answers` is shaped like `Episodes.queries`, and holds positions among each episode's classes."""
    return np.asarray(answers == np.arange(answers.shape[1])[:, None])


@dataclass(frozen=True)
class FewShotScores:
    protocol: Protocol
    ways: int
    shots: int
    episodes: int
    accuracy: float
    accuracy_interval: tuple[float, float]
    """At 95%, over episodes. They share their frames, so it does not say how another set of frames would do."""
    confusion: Table

    @classmethod
    def of(cls, protocol: Protocol, episodes: Episodes, answers: Counts, classes: Sequence[str]) -> Self:
        count, ways, shots = episodes.support.shape
        truth = np.broadcast_to(episodes.classes[:, :, None], answers.shape)
        named = np.take_along_axis(truth, answers, axis=1)
        accuracies = are_right(answers).mean(axis=(1, 2))
        low, high = mean_interval(accuracies)
        confusion = to_table(Confusion.of(truth, named, len(classes)), classes, classes)
        return cls(protocol, ways, shots, count, float(accuracies.mean()), (max(0, low), min(1, high)), confusion)


@dataclass(frozen=True)
class FewShotEvaluation:
    model: str
    split: str
    frames: int
    few_shot: FewShotScores
    no_adaptation_accuracy: float | None
    """On the same queries, where the model knows the classes already."""
    classes_left_out: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def evaluate_few_shot(
    data: str | os.PathLike[str],
    shots: int,
    model: Model | str | os.PathLike[str] = "onboard",
    *,
    split: str | None = None,
    only: str | None = None,
    track: Track = silent,
) -> dict[str, FewShotEvaluation]:
    """Adapt to each of 600 seeded episodes as `Model.adapt` does, and score its queries; by the set's name.

    If the model has all of the set's classes, the protocol is that of known classes, and else that of unseen ones.
    """
    if shots < 1:
        raise DataError("shots must be 1 or more")
    model = as_model(model)
    dataset = open_one(Path(data), only)
    if not dataset.classes:
        raise DataError(f"{dataset.name} has no classes, which few-shot episodes need")
    split = split or dataset.held_out_split
    samples, base = dataset.part(split), model.parts.scene
    known = set(map(class_key, dataset.classes)) <= set(map(class_key, model.classes))
    if known:
        samples = in_classes(samples, model.classes)
        classes = [name for name in model.classes if any(sample.label == name for sample in samples)]
        left_out: tuple[str, ...] = ()
    else:
        present = sorted({sample.label for sample in samples if sample.label})
        samples, classes = unseen_frames(samples, shots)
        left_out = tuple(name for name in present if name not in classes)
    episodes = EpisodeSampler(samples, classes, shots).draw(EPISODES, np.random.default_rng([0, shots]))
    embeddings = embed(model, samples, track)

    answers, unadapted = [], []
    for chosen, support, queries in track(zip(*episodes, strict=True), "Episodes", EPISODES):
        names = [classes[index] for index in chosen]
        head = learn(base, names, References(embeddings[support.ravel()], np.arange(len(names)).repeat(shots)))
        answers.append(head.logits(embeddings[queries]).argmax(axis=-1))
        if base and known:
            unadapted.append(
                base.logits(embeddings[queries])[..., list(map(base.classes.index, names))].argmax(axis=-1)
            )
    scores = FewShotScores.of("known classes" if known else "unseen classes", episodes, np.array(answers), classes)
    before = float(are_right(np.array(unadapted)).mean()) if unadapted else None
    return {dataset.name: FewShotEvaluation(model.parts.name, split, len(samples), scores, before, left_out)}
