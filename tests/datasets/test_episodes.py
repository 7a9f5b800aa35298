from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from marsight import DataError
from marsight.datasets.episodes import EpisodeSampler, one_file_an_exposure
from marsight.datasets.sample import Sample
from tests import fakes


def frames(sols_by_class):
    pairs = [(name, sol) for name, sols in sols_by_class.items() for sol in sols]
    return [Sample(Path(fakes.mastcam_name(sol, index)), name) for index, (name, sol) in enumerate(pairs)]


@given(st.integers(2, 8), st.integers(1, 5), st.integers(0, 999))
def test_an_episodes_frames_are_of_their_class_and_its_queries_from_other_sols(classes, shots, seed):
    generator, names = np.random.default_rng(seed), list("abcdefgh"[:classes])
    samples = frames({name: generator.integers(40, size=generator.integers(14, 40)) for name in names})
    episodes = EpisodeSampler(samples, names, shots).draw(3, generator)
    assert (episodes.support.shape, episodes.queries.shape) == ((3, min(5, classes), shots), (3, min(5, classes), 15))
    for chosen, support, queries in zip(*episodes, strict=True):
        assert len(set(chosen)) == len(chosen) and len(set(support.ravel())) == support.size
        assert not {samples[i].sol for i in support.ravel()} & {samples[i].sol for i in queries.ravel()}
        for index, own in zip(chosen, np.hstack([support, queries]), strict=True):
            assert {samples[i].label for i in own} == {names[index]}


def test_queries_are_all_different_where_there_are_enough_and_a_seed_repeats_them():
    sampler = EpisodeSampler(frames({"a": range(20), "b": range(20, 40)}), ["a", "b"], 5)
    first, second = (sampler.draw(9, np.random.default_rng(1)) for _ in range(2))
    assert all(len(set(queries.ravel())) == 30 for queries in first.queries)
    assert np.array_equal(first.queries, second.queries)


@pytest.mark.parametrize(
    ("sols", "message"),
    [([1, 2, 3], '"veins" has 3 images, but 5-shot episodes need 6'), ([7] * 9, '"veins" has images from 1 sols')],
)
def test_a_class_that_is_too_small_is_named(sols, message):
    with pytest.raises(DataError, match=message):
        EpisodeSampler(frames({"plain": range(20), "veins": sols}), ["plain", "veins"], 5)


def test_a_thumbnail_gives_way_to_its_full_frame(tmp_path):
    full = fakes.save(tmp_path / fakes.mastcam_name(5), fakes.colour())
    thumbnail = fakes.save(tmp_path / fakes.mastcam_name(5, kind="I"), fakes.colour(shape=(16, 16)))
    assert one_file_an_exposure([Sample(full), Sample(thumbnail)]) == [Sample(full)]
