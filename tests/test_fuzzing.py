"""Whatever is done to a file, it gives an answer or an error of ours."""

import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import marsight
from marsight.training.areas.recipe import AreaRecipe
from marsight.training.onboard.recipe import OnboardRecipe
from marsight.training.recipe import read_recipe
from marsight.training.scenes.recipe import SceneRecipe
from tests import fakes

LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner))


def mutated(tree, data):
    """With one value, at any depth, replaced or removed."""
    key = data.draw(st.sampled_from(sorted(tree)))
    if isinstance(tree[key], dict) and tree[key] and data.draw(st.integers(0, 3)):
        return tree | {key: mutated(tree[key], data)}
    return tree | {key: data.draw(VALUES)} if data.draw(st.integers(0, 5)) else {k: tree[k] for k in tree if k != key}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzed")


@given(st.data())
def test_a_model_folder_loads_and_answers_or_is_refused(folder, data):
    released = Path(__file__).parent / "runtime" / "released" / "format-3"
    shutil.copytree(released, folder / "model", dirs_exist_ok=True)
    manifest = json.loads((released / "model.json").read_text())
    (folder / "model" / "model.json").write_text(json.dumps(mutated(manifest, data)))
    with suppress(marsight.MarsightError):
        picture, blank = marsight.load(folder / "model").analyze([fakes.ground(), 0 * fakes.ground()])
        assert picture.error is None and blank.action != "pass"


@pytest.mark.parametrize(
    ("name", "kind"), [("onboard", OnboardRecipe), ("se-resnet-mtl", SceneRecipe), ("hybrid", AreaRecipe)]
)
@given(data=st.data())
def test_a_recipe_loads_or_is_refused_by_its_name(folder, name, kind, data):
    (folder / "mine.yaml").write_text(yaml.safe_dump(mutated(read_recipe(name) | {"extends": name}, data)))
    try:
        assert isinstance(kind.load(folder / "mine.yaml"), kind)
    except marsight.ModelError as error:
        assert "mine.yaml" in str(error)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".IMG"])
@given(st.data())
def test_a_damaged_image_gives_a_row_and_passes_only_if_it_was_judged(folder, model, suffix, data):
    file = folder / f"frame{suffix}"
    fakes.pds3(file, fakes.ground(), attached=True) if suffix == ".IMG" else fakes.save(file, fakes.ground())
    content = bytearray(file.read_bytes())
    for at, value in data.draw(st.lists(st.tuples(st.integers(0, 700), st.integers(0, 255)), max_size=4)):
        content[at] = value
    file.write_bytes(content[: data.draw(st.none() | st.integers(0, len(content)))])
    (result,) = model.analyze(file)
    assert (result.error is None) == (result.mask is not None)
    assert result.action != "pass" or result.ground >= 0.1


@given(st.data())
def test_a_head_of_wrong_arrays_is_refused_or_gives_scores_that_add_up(folder, data):
    released = Path(__file__).parent / "runtime" / "released" / "format-3"
    shutil.copytree(released, folder / "head", dirs_exist_ok=True)
    arrays, manifest = dict(np.load(released / "scene.npz")), json.loads((released / "model.json").read_text())
    old = arrays.pop(name := data.draw(st.sampled_from(sorted(arrays))))
    new = data.draw(st.sampled_from([None, old[1:], old[..., 1:], old * np.nan, old[:0], old.astype(str), old.sum()]))
    np.savez(folder / "head" / "scene.npz", **arrays | ({} if new is None else {name: new}))
    manifest["checksums"]["scene.npz"] = hashlib.sha256((folder / "head" / "scene.npz").read_bytes()).hexdigest()
    (folder / "head" / "model.json").write_text(json.dumps(manifest))
    with suppress(marsight.ModelError):
        (result,) = marsight.load(folder / "head").analyze(fakes.ground())
        assert sum(result.scores.values()) == pytest.approx(1)
