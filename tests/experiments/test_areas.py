"""The whole experiment, with tiny networks on fields of sand."""

import json

import numpy as np

import marsight
from marsight.datasets.mask_sets import open_mask_set
from marsight.experiments.areas import pixels
from marsight.experiments.areas.plan import paper_sized
from tests import fakes


def test_the_command_gives_every_table_and_folders_that_score_the_same(tmp_path, command, tiny_networks):
    data, out = fakes.sand_fields(tmp_path / "root" / "ai4mars"), tmp_path / "out"
    done = command("reproduce", "areas", "--data", data.parent, "--out", out)
    assert done.code == 0 and "The hybrid judges 97.1% of areas rightly" in done.out
    results = json.loads((out / "results.json").read_text())
    tables = {name: table["rows"] for name, table in results["tables"].items()}
    assert tables["three-classes"]["deeplab-drn"]["mIoU"]["paper"] == 0.875
    always = tables["areas"]["always safe"]
    assert (always["Accuracy"]["ours"], always["Dangerous called safe"]["ours"]) == (0.5, 1)
    assert tables["traverse"]["onboard: perfect sight"]["Hazards entered"]["ours"] == 0

    scores = marsight.evaluate(data, out / "models" / "hybrid", split="val")["ai4mars"]
    assert scores.area.accuracy == tables["areas"]["hybrid, as deployed"]["Accuracy"]["ours"]
    assert scores.terrain.miou == tables["four-classes"][results["best"]]["mIoU"]["ours"]
    assert all((out / figure["file"]).is_file() for figure in results["figures"])


def test_the_papers_background_is_soil_and_bedrock():
    names = ("soil", "bedrock", "sand", "big_rock", "not_terrain")
    counts = np.arange(20).reshape(4, 5).tolist()
    frame = {"pixels": {name: dict(zip(names, row, strict=True)) for name, row in zip(names, counts, strict=False)}}
    assert pixels.by_frame({"frames": [frame]}, 3).tolist() == [[[12, 9, 11, 13], [21, 12, 13, 14], [31, 17, 18, 19]]]


def test_the_real_parts_have_the_papers_sizes_and_share_no_site(data_root):
    dataset = paper_sized(open_mask_set(data_root))
    sites = [{sample.site for sample in dataset.part(split)} for split in dataset.splits]
    assert [len(dataset.part(split)) for split in dataset.splits] == [480, 130, 130]
    assert len(set.union(*sites)) == sum(map(len, sites))
