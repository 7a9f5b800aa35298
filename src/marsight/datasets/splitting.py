"""Split a set by sol or by site, and check a split for leaks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from marsight.datasets.sample import Sample
from marsight.errors import DataError

Grouping = Literal["sol", "site"]
Group = tuple[str, int]

_TRIES = 200


def split_samples(
    samples: Sequence[Sample],
    by: Grouping = "sol",
    *,
    val: float = 0.2,
    test: float = 0.2,
    block: int = 1,
    seed: int = 0,
) -> list[Sample]:
    """Give the last `val` of the sols (or sites) to validation, and about `test` of the frames to testing.

    The test part is drawn from the earlier groups in runs of `block`, since a parked rover sees the same ground for
    several sols. Of many seeded draws, the one with the most even share of every class is kept.
    """
    if not (val >= 0 and test >= 0 and val + test < 1 and block >= 1):
        raise DataError("the val and test shares must be 0 or more and add up to less than 1, and a block is 1 or more")
    group_of = {sample.path: _group(sample, by) for sample in samples}
    split_of: dict[Group, str] = {}
    for mission in {mission for mission, _ in group_of.values()}:
        groups = sorted({group for group in group_of.values() if group[0] == mission})
        held = max(1, round(len(groups) * val)) if val else 0
        split_of |= dict.fromkeys(groups[len(groups) - held :], "val")

    blocks: dict[Group, Counter[str | None]] = defaultdict(Counter)
    for sample in samples:
        mission, number = group_of[sample.path]
        if (mission, number) not in split_of:
            blocks[mission, number // block][sample.label] += 1
    if len(blocks) < (2 if test else 1):
        raise DataError(f"the set has too few {by}s to split: {len(set(group_of.values()))}")
    chosen = _draw_test(blocks, Counter(sample.label for sample in samples), test, np.random.default_rng(seed))

    def split(group: Group) -> str:
        return split_of.get(group) or ("test" if (group[0], group[1] // block) in chosen else "train")

    result = [replace(sample, split=split(group_of[sample.path])) for sample in samples]
    if leaks := find_leaks(result, by):
        raise DataError(f"the set cannot be split by {by}: {leaks[0]}")
    return result


def _draw_test(
    blocks: dict[Group, Counter[str | None]], totals: Counter[str | None], share: float, generator: np.random.Generator
) -> set[Group]:
    if not share:
        return set()
    keys = sorted(blocks)
    shares = np.array([[blocks[key][label] / total for label, total in totals.items()] for key in keys])
    draws = []
    for _ in range(_TRIES):
        order = generator.permutation(len(keys))
        misses = np.abs(shares[order].cumsum(axis=0) - share).max(axis=1)[:-1]  # one block at least stays in train
        draws.append((misses.min(), order[: misses.argmin() + 1]))
    return {keys[index] for index in min(draws, key=lambda draw: draw[0])[1]}


def _group(sample: Sample, by: Grouping) -> Group:
    number = sample.sol if by == "sol" else sample.site
    if number is None:
        raise DataError(f'the name of {sample.path} does not tell its {by}; give it in a label file\'s "{by}" column')
    return sample.identity.mission or "", number


def find_leaks(samples: Sequence[Sample], by: Grouping = "sol") -> list[str]:
    """One sentence for each sol (or site) and each exposure that is in more than one split."""
    keys: dict[str, Callable[[Sample], str]] = {
        by: lambda sample: "{1} {0}".format(*_group(sample, by)).strip().replace(" ", " of ", 1),
        "exposure": lambda sample: sample.exposure,
    }
    leaks = []
    for kind, key in keys.items():
        seen: dict[str, dict[str, str]] = defaultdict(dict)
        for sample in samples:
            if sample.split:
                seen[key(sample)].setdefault(sample.split, sample.path.name)
        leaks += [
            f"{kind} {name} is in " + " and ".join(f"{split} ({file})" for split, file in files.items())
            for name, files in seen.items()
            if len(files) > 1
        ]
    return leaks
