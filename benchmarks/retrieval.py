"""How good an archive's answers are on MSL v1: precision at 5, and the rare classes that a downlink finds."""

import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
from inputs import arguments

import marsight
from marsight.datasets.episodes import one_file_an_exposure
from marsight.datasets.layouts import open_one

QUERIES_A_CLASS = 30
RARE = 0.01


def precision(archive, samples, label_of):
    """By class, over queries that have five answers of their class on other sols to find."""
    by_class = {}
    for sample in (samples[at] for at in np.random.default_rng(0).permutation(len(samples))):
        found = by_class.setdefault(sample.label, [])
        if len(found) < QUERIES_A_CLASS and sum(s.label == sample.label and s.sol != sample.sol for s in samples) >= 5:
            others = (hit for hit in archive.like(sample.path, 400) if hit.result.sol != sample.sol)
            found.append(sum(label_of[hit.result.path] == sample.label for hit in islice(others, 5)) / 5)
    return {name: np.mean(found) for name, found in by_class.items() if found}


def within(hits, budget):
    for hit in hits:
        if hit.bytes <= budget:
            budget -= hit.bytes
            yield hit


def main():
    options = arguments(__doc__)
    dataset = open_one((options.data / "msl-v1").resolve())
    label_of = {str(sample.path): sample.label for sample in dataset.samples}
    samples = one_file_an_exposure(dataset.samples)
    counts = Counter(sample.label for sample in samples)
    rare = {name for name, count in counts.items() if count < RARE * len(samples)}
    with tempfile.TemporaryDirectory() as scratch:
        marsight.index(list(label_of), Path(scratch, "archive"), options.model)
        with marsight.open_archive(Path(scratch, "archive")) as archive:
            scores = precision(archive, samples, label_of)
            weighed = np.average(list(scores.values()), weights=[counts[name] for name in scores])
            even = np.mean(list(scores.values()))
            print(f"Precision at 5: {weighed:.3f} by frames, {even:.3f} by {len(scores)} classes\n")
            print(f"Of {len(rare)} rare classes:\n")
            print("| Budget | downlink | Random, mean of 200 | Newest first |\n|---|---|---|---|")
            newest, generator = archive.find(order="newest"), np.random.default_rng(0)

            def found(hits):
                return len({label_of[hit.result.path] for hit in hits} & rare)

            for share in (0.01, 0.02, 0.05):
                budget = int(share * sum(hit.bytes for hit in newest))
                random = np.mean([found(within(generator.permutation(newest), budget)) for _ in range(200)])
                ours, latest = found(archive.downlink(budget)), found(within(newest, budget))
                print(f"| {share:.0%} | {ours} | {random:.1f} | {latest} |")


if __name__ == "__main__":
    main()
