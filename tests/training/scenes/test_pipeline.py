"""Whole training runs of tiny classifiers, on patterns that can be learned."""

import json

import numpy as np
import pytest
import timm
import torch

import marsight
from marsight import DataError, ModelError
from marsight.datasets.scene_sets import open_scene_set
from marsight.networks import classifier
from marsight.progress import silent
from marsight.training.scenes.learning import build, learn_labels
from marsight.training.scenes.recipe import SceneRecipe
from tests import fakes

pytestmark = pytest.mark.usefixtures("tiny_networks")
QUICK = {"side": 64, "views": 2, "mixed_precision": False, "schedule": {"epochs": 4, "learning_rate": 0.05}}
META = {"meta": {"shots": 2, "queries": 3, "schedule": {"epochs": 3, "batch": 4, "keep": "last"}}}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return fakes.pattern_set(tmp_path_factory.mktemp("patterns"), ["vein", "plain", "=dust"], frames=8)


def recipe(folder, extends, **changes):
    (folder / "recipe.yaml").write_text(json.dumps({"extends": extends} | QUICK | changes))
    return folder / "recipe.yaml"


def weights(folder, stage):
    return torch.load(f"{folder}.work/{stage}/kept.ckpt")["weights"]


@pytest.mark.parametrize(
    ("method", "adapts", "views"), [("maml", "head", 2), ("meta-baseline", "head", None), ("fomaml", "gates", None)]
)
def test_a_trained_model_is_an_ordinary_folder(tmp_path, data, command, method, adapts, views):
    file = recipe(tmp_path, "se-resnet-mtl", views=views, meta=META["meta"] | {"method": method, "adapts": adapts})
    done = command("train", file, "--data", data, "--out", tmp_path / "model")
    scores = marsight.evaluate(data, tmp_path / "model")[data.name].scene
    assert scores.accuracy > 0.9
    assert f"| Accuracy | 24 frames | {scores.accuracy:.3f} |" in done.out.split("test\n")[1]

    model = marsight.load(tmp_path / "model")
    (result,) = model.analyze(fakes.pattern(0, 999, (96, 130)))
    assert (result.scene, result.mask, result.action) == ("vein", None, None)
    adapted = model.adapt({"a": [fakes.pattern(0, 1)], "b": [fakes.pattern(1, 1)]})
    assert next(adapted.analyze(fakes.pattern(1, 2))).scene == "b"


def test_frozen_gates_stay_frozen_and_trained_ones_move_alone(tmp_path, data):
    moved = {}
    for name in ("se-resnet50", "se-resnet50-gates"):
        settings, dataset = SceneRecipe.load(name, QUICK, {"measure_batch_norm": False}), open_scene_set(data)
        network = build(settings, dataset)
        before = {key: value.clone() for key, value in network.state_dict().items()}
        learn_labels(network, settings, dataset, tmp_path / name, 1, silent)
        changed = [key for key, value in network.state_dict().items() if not torch.equal(value, before[key])]
        moved[name] = {"gate" if ".se." in key else key.split(".")[0] for key in changed}
    assert moved == {"se-resnet50": {"head"}, "se-resnet50-gates": {"head", "gate"}}


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs repeatable arithmetic")
def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, data):
    def interrupting(items, description, total=None):
        for item in items:
            if (description, item) == ("Epochs", 2):
                raise OSError("the disk is full")
            yield item

    file = recipe(tmp_path, "se-resnet50-tuned", schedule={"epochs": 4, "batch": 8})
    marsight.train(file, data, tmp_path / "whole")
    with pytest.raises(OSError, match="disk is full"):
        marsight.train(file, data, tmp_path / "broken", track=interrupting)
    assert not (tmp_path / "broken").exists()
    with pytest.raises(ModelError, match="pass --resume"):
        marsight.train(file, data, tmp_path / "broken")
    marsight.train(file, data, tmp_path / "broken", resume=True)
    torch.testing.assert_close(*(weights(tmp_path / name, "labels") for name in ("whole", "broken")), atol=0, rtol=0)


@pytest.mark.skipif(torch.cuda.is_available(), reason="tests DDP on CPU processes")
def test_two_processes_under_ddp_learn_what_one_does(tmp_path, data):
    file = recipe(tmp_path, "resnet-mtl", **META)
    heads = [marsight.train(file, data, tmp_path / str(count), devices=count).parts.scene for count in (1, 2)]
    np.testing.assert_allclose(heads[0].weights, heads[1].weights, atol=1e-4)
    supervised = weights(tmp_path / "2", "labels")["head.weight"].numpy()
    assert np.abs(heads[1].weights - supervised).max() > 1e-3  # so meta-training did take place


@pytest.mark.parametrize(
    ("changes", "options", "error", "message"),
    [
        ({"meta": {"shots": 8}}, {}, DataError, '"=dust" has 8 images, but 8-shot episodes need 9'),
        ({"meta": {"adapts": "gates"}}, {}, ModelError, "add gates"),
        ({"meta": {"inner_step": 1}}, {}, ModelError, 'did you mean "inner_steps"'),
        ({}, {"devices": 5}, ModelError, "devices must be from 1 to 4"),
        ({"backbone": "resnet18"}, {}, ModelError, 'weights of "resnet18.tv_in1k" could not be fetched'),
    ],
)
def test_bad_input_is_refused_before_any_training(tmp_path, data, monkeypatch, changes, options, error, message):
    def unreachable(*_, **__):
        raise OSError("no route to host")

    monkeypatch.setattr(timm, "create_model", unreachable)
    monkeypatch.setitem(classifier.BACKBONES, "resnet18", lambda p: classifier._from_timm("resnet18.tv_in1k", p))
    with pytest.raises(error, match=message):
        marsight.train(recipe(tmp_path, "resnet-mtl", **changes), data, tmp_path / "model", **options)
    assert not (tmp_path / "model.work").exists()


def test_a_set_without_splits_is_told_how_to_get_them(tmp_path):
    with pytest.raises(DataError, match="dataset split"):
        marsight.train("resnet50", fakes.pattern_set(tmp_path / "set", frames=1, splits=[""]), tmp_path / "model")
