"""The committed lists keep to their protocol. Only the last test needs the images."""

from collections import Counter
from pathlib import Path

import pytest

from marsight.datasets import five_scenes
from marsight.datasets.label_files import read_rows
from marsight.datasets.layouts import open_one
from marsight.datasets.sample import Sample
from marsight.datasets.splitting import find_leaks
from marsight.vocabulary import SCENES


def listed(name):
    rows = read_rows(five_scenes.LISTS / f"{name}.csv")
    return [Sample(Path(row.file), row.label, split=row.split, columns=row.columns) for row in rows]


@pytest.mark.parametrize("name", five_scenes.NAMES)
def test_a_list_keeps_to_the_protocol(name):
    samples, pool = listed(name), {sample.path: sample.label for sample in listed("pool")}
    assert {sample.label for sample in samples} == set(SCENES)
    assert max(Counter((sample.label, sample.sol) for sample in samples).values()) == 2
    assert len({sample.exposure for sample in samples}) == len(samples)
    assert {sample.columns["source"] for sample in samples} == {"model-labelled"}
    assert all(pool[sample.path] == sample.label for sample in samples)


def test_both_lists_share_one_split_whose_last_fifth_of_sols_is_val():
    samples = listed("all-cameras") + listed("colour")
    sols = sorted({sample.sol for sample in samples})
    assert find_leaks(samples) == []
    assert {sample.sol for sample in samples if sample.split == "val"} == set(sols[-round(len(sols) / 5) :])


def test_grey_gives_no_class_away():
    samples = listed("all-cameras")
    assert len(samples) >= 1000
    assert len({(sample.label, sample.camera.startswith("NAV")) for sample in samples}) == 2 * len(SCENES)
    assert not any(sample.camera.startswith("NAV") for sample in listed("colour"))


def test_no_frame_comes_from_the_held_out_parts_of_ai4mars(data_root):
    held = {sample.exposure for sample in open_one(data_root / "ai4mars").samples if sample.split != "train"}
    assert held.isdisjoint(sample.exposure for sample in five_scenes.open_pool(data_root).samples)
