"""The frames and seeded episodes on which every method is scored."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from marsight.arrays import Counts
from marsight.datasets.episodes import WAYS, Episodes, EpisodeSampler
from marsight.datasets.msl import open_msl_v1
from marsight.datasets.sample import Dataset, Sample
from marsight.datasets.scene_sets import scene_classes
from marsight.errors import DataError
from marsight.evaluation.few_shot import FewShotScores, Protocol, are_right, unseen_frames
from marsight.experiments.scenes.plan import SHOTS
from marsight.experiments.stages import Record


@dataclass(frozen=True, eq=False)
class Trial:
    protocol: Protocol
    samples: Sequence[Sample]
    classes: Sequence[str]

    @cache  # noqa: B019 (a run has three trials, and they last as long as it does)
    def episodes(self, shots: int, count: int, seed: int) -> Episodes:
        return EpisodeSampler(self.samples, self.classes, shots).draw(count, np.random.default_rng([seed, shots]))

    def record(self, by_seed: Sequence[tuple[Episodes, Counts]]) -> Record:
        """The scores over all seeds. `asked` and `right` count by frame, for comparing two methods frame by frame."""
        episodes = Episodes(*map(np.concatenate, zip(*(drawn for drawn, _ in by_seed), strict=True)))
        answers = np.concatenate([answers for _, answers in by_seed])
        frames = episodes.queries.ravel()
        return asdict(FewShotScores.of(self.protocol, episodes, answers, self.classes)) | {
            "seeds": [float(are_right(answers).mean()) for _, answers in by_seed],
            "asked": np.bincount(frames, minlength=len(self.samples)).tolist(),
            "right": np.bincount(frames[are_right(answers).ravel()], minlength=len(self.samples)).tolist(),
        }


def open_trials(dataset: Dataset, root: Path, most_frames: int | None) -> dict[str, Trial]:
    """`known` on the test part, `val` for choosing settings, and `unseen` if the root holds MSL v1.

    Unseen episodes borrow five outputs of the head, so a set of fewer classes has none.
    """
    if "test" not in dataset.splits:
        raise DataError(f"{dataset.name} has no test part to report on; make one with marsight dataset split")
    classes = scene_classes(dataset)
    trials = {
        "val": Trial("known classes", dataset.part("val"), classes),
        "known": Trial("known classes", dataset.part("test"), classes),
    }
    if len(classes) >= WAYS and root.is_dir() and (msl := open_msl_v1(root / "msl-v1")) and dataset.name != msl.name:
        samples, names = unseen_frames(msl.samples, max(SHOTS))
        shuffled = [samples[index] for index in np.random.default_rng(0).permutation(len(samples))]
        kept = [sample for name in names for sample in [s for s in shuffled if s.label == name][:most_frames]]
        trials["unseen"] = Trial("unseen classes", *unseen_frames(kept, max(SHOTS)))
    for trial in trials.values():
        trial.episodes(max(SHOTS), 1, 0)  # a class that is too small is refused before any training
    return trials
