import pytest

from marsight import DataError
from marsight.datasets.layouts import open_data
from marsight.training.onboard.corpus import gather
from tests import fakes


def test_no_held_out_sol_exposure_or_site_is_trained_on(data_root):
    train, sets = gather(data_root).train, {dataset.name: dataset for dataset in open_data(data_root)}
    held = {name: [sample for sample in dataset.samples if sample.split != "train"] for name, dataset in sets.items()}
    assert {sample.sol for sample in train}.isdisjoint(sample.sol for sample in held["all-cameras"] + held["colour"])
    assert {sample.exposure for sample in train}.isdisjoint(sample.exposure for sample in held["ai4mars"])
    assert {sample.site for sample in train}.isdisjoint(sample.site for sample in sets["ai4mars"].part("val"))


def test_a_users_scene_set_that_leaks_is_refused(tmp_path):
    fakes.ai4mars(tmp_path / "ai4mars")
    labels = fakes.scene_set(tmp_path / "scenes") / "labels.csv"
    labels.write_text(labels.read_text().replace("train", "val", 1))
    with pytest.raises(DataError, match="leak: sol 1"):
        gather(tmp_path)
