from pathlib import Path

from marsight.datasets import five_scenes
from marsight.datasets.outlines import NOT_GROUND, open_outlines, outline_mask
from marsight.datasets.sample import Sample
from marsight.datasets.splitting import find_leaks


def test_later_polygons_cover_earlier_ones_and_edges_are_unlabelled():
    polygons = "sky 0:0 100:0 100:50 0:50|rock 60:30 90:30 90:80 60:80"
    mask = outline_mask(Sample(Path("a.jpg"), "sand", columns={"polygons": polygons}), 200)
    assert [mask[0, 0], mask[100, 20], mask[199, 199], mask[80, 150]] == [NOT_GROUND, 255, 2, 3]


def test_every_outline_can_be_drawn_and_none_that_trains_is_of_a_held_out_sol(data_root):
    outlines = open_outlines(data_root)
    assert all(outline_mask(sample, 32).shape == (32, 32) for sample in outlines.samples)
    assert not find_leaks(outlines.samples)
    assert {s.sol for s in outlines.part("train")}.isdisjoint(s.sol for s in five_scenes.held_out(data_root))
