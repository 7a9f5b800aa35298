from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from marsight import DataError
from marsight.datasets.sample import Sample
from marsight.datasets.splitting import find_leaks, split_samples
from tests import fakes


@given(
    st.lists(st.integers(0, 60), min_size=5, max_size=40, unique=True),
    st.sampled_from(["sol", "site"]),
    st.integers(0, 9),
)
def test_a_split_keeps_each_group_whole_and_validates_on_the_last(groups, by, seed):
    samples = [
        Sample(Path(fakes.navcam_name(group, group, frame)), "ab"[frame]) for group in groups for frame in (0, 1)
    ]
    result = split_samples(samples, by, seed=seed)
    train, val, test = ({s.sol for s in result if s.split == split} for split in ("train", "val", "test"))
    assert [sample.path for sample in result] == [sample.path for sample in samples]
    assert train and test
    assert len(train) + len(val) + len(test) == len(groups)
    assert val == set(sorted(groups)[-round(len(groups) / 5) :])
    assert result == split_samples(samples, by, seed=seed)


def test_a_sol_or_an_exposure_on_both_sides_is_a_leak():
    def leaks(*frames):
        return [leak.split()[0] for leak in find_leaks([Sample(Path(name), split=split) for name, split in frames])]

    first = fakes.mastcam_name(5), "train"
    assert leaks(first, (fakes.mastcam_name(6), "test")) == []
    assert leaks(first, (fakes.mastcam_name(5, 1), "test")) == ["sol"]
    assert leaks(first, (fakes.mastcam_name(5, kind="I"), "val")) == ["sol", "exposure"]


def test_a_frame_without_a_sol_cannot_be_split():
    with pytest.raises(DataError, match=r"x\.png does not tell its sol"):
        split_samples([Sample(Path("x.png"))])
