import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

import marsight
from marsight import ModelError
from marsight.runtime.network import Network
from marsight.training import compression
from marsight.training.export import to_onnx
from marsight.training.quantization import int8_graphs, is_int8
from tests import fakes


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tiny_networks):
    folder = tmp_path_factory.mktemp("export")
    fakes.pattern_set(folder / "data", ["vein", "plain", "dust"], frames=8)
    quick = {"side": 64, "views": 2, "mixed_precision": False, "schedule": {"epochs": 4, "learning_rate": 0.05}}
    (folder / "recipe.yaml").write_text(json.dumps({"extends": "resnet18"} | quick))
    marsight.train(folder / "recipe.yaml", folder / "data", folder / "float")
    return folder


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """The float model's time and the int8 one's. Tests time nothing."""
    monkeypatch.setattr(compression, "latencies", lambda *_: times)
    return (times := [2.0, 1.0])


def test_export_finds_the_training_frames_and_reports_what_evaluate_measures(folder, tmp_path, command):
    done = command("export", folder / "float", "--out", tmp_path / "small", "--int8", "--max-loss", "0.1")
    before, after = (
        marsight.evaluate(folder / "data", model)["data"].scene for model in (folder / "float", tmp_path / "small")
    )
    assert f"| Accuracy | 24 frames | {before.accuracy:.3f} | {after.accuracy:.3f} |" in done.out.split("test\n")[1]
    small, large = (marsight.load(model).parts for model in (tmp_path / "small", folder / "float"))
    assert is_int8(small.graph) and len(small.graph) < len(large.graph) / 2
    assert str(folder) not in (tmp_path / "small" / "model.json").read_text()
    assert "int8 already" in command("export", tmp_path / "small", "--out", tmp_path / "again", "--int8").err


def test_a_model_away_from_its_data_asks_for_frames_and_unlabelled_ones_do(folder, tmp_path):
    marsight.load(folder / "float").save(tmp_path / "moved")
    with pytest.raises(ModelError, match="give --data"):
        marsight.export(tmp_path / "moved", tmp_path / "small")
    for seed in range(12):
        fakes.save(tmp_path / "loose" / f"{seed}.png", fakes.pattern(seed % 3, seed))
    assert (
        "Scenes that are as in float32"
        in marsight.export(tmp_path / "moved", tmp_path / "small", tmp_path / "loose", max_loss=0.2).parts.card
    )


def test_a_slower_model_is_not_written_unless_accepted(folder, tmp_path, clock):
    clock.reverse()
    with pytest.raises(ModelError, match="slower"):
        marsight.export(folder / "float", tmp_path / "small")
    assert not (tmp_path / "small").exists()
    assert "it is slower" in marsight.export(folder / "float", tmp_path / "small", accept=True).parts.card


def test_a_worse_model_is_not_written(folder, tmp_path, monkeypatch):
    blind = torch.nn.Sequential(torch.nn.Conv2d(3, 32, 1), torch.nn.AdaptiveAvgPool2d(1), torch.nn.Flatten())
    torch.nn.init.zeros_(blind[0].weight)
    monkeypatch.setattr(compression, "int8_graphs", lambda *_: [("static", to_onnx(blind, (3, 64, 64), ["embedding"]))])
    with pytest.raises(ModelError, match=r"scene accuracy falls from .* to 0\.333"):
        marsight.export(folder / "float", tmp_path / "small")


def test_a_loss_in_one_class_counts_though_the_whole_is_unchanged(folder):
    before = marsight.evaluate(folder / "data", folder / "float", split="all")["data"]
    classes = before.scene.classes | {"vein": before.scene.classes["vein"] | {"recall": 0.5}}
    (fault,) = compression.losses(before, replace(before, scene=replace(before.scene, classes=classes)), 0.02)
    assert fault.startswith("recall of vein")


def test_a_transformer_is_quantized_dynamically():
    torch.manual_seed(0)
    layers = (torch.nn.Flatten(2), torch.nn.Linear(64, 32), torch.nn.GELU(), torch.nn.Linear(32, 8), torch.nn.Flatten())
    graph, picture = to_onnx(torch.nn.Sequential(*layers), (3, 8, 8), ["embedding"]), fakes.colour()[:8, :8]
    ((method, small),) = int8_graphs(graph, [picture])
    assert method == "dynamic" and is_int8(small)
    np.testing.assert_allclose(*(Network(each).run(picture, 1).embedding for each in (graph, small)), atol=0.03)


def test_a_picture_that_is_not_square_scores_the_same_after_saving_and_export(folder, tmp_path):
    trained = marsight.train(folder / "recipe.yaml", folder / "data", tmp_path / "float")
    marsight.export(tmp_path / "float", tmp_path / "small", max_loss=0.1)
    models = trained, marsight.load(tmp_path / "float"), marsight.load(tmp_path / "small")
    wide = Image.fromarray(fakes.pattern(1, 999)).resize((170, 96))
    fresh, loaded, small = (next(model.analyze(wide)).scores for model in models)
    assert loaded == fresh and small == pytest.approx(fresh, abs=0.05)
