"""Draw the `colour` and `all-cameras` lists from the labelled pool: python scripts/build_scene_lists.py ROOT"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from marsight.datasets.curation import curate
from marsight.datasets.five_scenes import LISTS, TEST_BLOCK, UNCLEAR, open_pool
from marsight.datasets.labelled import write_label_file
from marsight.datasets.splitting import find_leaks, split_samples
from marsight.progress import progress_bar
from marsight.vocabulary import SCENES

PER_CLASS = 227  # the paper's largest class
PER_SOL = 2
SEED = 0


def is_navcam(sample):
    return sample.camera.startswith("NAV")


def take(candidates, count, already=()):
    """Add candidates in their order until there are `count`, at most PER_SOL from a sol."""
    chosen = list(already)
    sols = Counter(sample.sol for sample in chosen)
    for sample in candidates:
        if len(chosen) < count and sols[sample.sol] < PER_SOL and sample not in chosen:
            chosen.append(sample)
            sols[sample.sol] += 1
    return chosen


def main(root):
    generator = np.random.default_rng(SEED)
    clear = [sample for sample in open_pool(root).samples if sample.label != UNCLEAR]
    curation = curate(clear, per_sol=0, track=progress_bar)
    print("Dropped:", dict(Counter(entry.cause for entry in curation.dropped)))

    # All classes go through the sols in one shuffled order. Few sols are then held out, and more are left to train on.
    turn = generator.permutation(max(sample.sol for sample in clear) + 1)
    candidates = sorted(curation.kept, key=lambda sample: (turn[sample.sol], generator.random()))
    lists = {"colour": [], "all-cameras": []}
    for scene in SCENES:
        navcam = [sample for sample in candidates if sample.label == scene and is_navcam(sample)]
        colour = take([sample for sample in candidates if sample.label == scene and not is_navcam(sample)], PER_CLASS)
        lists["colour"] += colour
        half_and_half = take(colour, PER_CLASS, take(navcam, PER_CLASS // 2))
        lists["all-cameras"] += take(navcam, PER_CLASS, half_and_half)

    # One split for both lists, so that a model trained on either can be tested on either.
    union = list(dict.fromkeys(lists["all-cameras"] + lists["colour"]))
    split_of = {sample.path: sample.split for sample in split_samples(union, block=TEST_BLOCK, seed=SEED)}
    for name, samples in lists.items():
        rows = [
            replace(
                sample,
                split=split_of[sample.path],
                columns={"sol": str(sample.sol), "camera": sample.camera, "source": sample.columns["source"]},
            )
            for sample in sorted(samples, key=lambda sample: (sample.sol, sample.path))
        ]
        assert not find_leaks(rows)
        (LISTS / f"{name}.csv").unlink(missing_ok=True)
        write_label_file(LISTS / f"{name}.csv", rows, relative_to=root)
        print(name, len(rows), dict(Counter(sample.label for sample in rows)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
