"""A whole training run, on a few made-up frames."""

import os
import signal
import subprocess
import sys

import numpy as np
import onnx
import pytest
import torch

import marsight
from marsight import ModelError
from marsight.training.onboard import train
from tests import fakes

RECIPE = "pretrained: false\nteacher: null\nsides: [96, 128]\nsteps: 6\nbatch: 4\ncheckpoint_every: 2\n"
KILLED_AT_STEP_THREE = """
import os, signal, sys
from marsight.training.onboard import train

def track(items, description, total=None):
    for item in items:
        if (description, item) == ("Training", 3):
            os.kill(os.getpid(), signal.SIGKILL)
        yield item

train(*sys.argv[1:], track=track)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    fakes.ai4mars(folder / "data" / "ai4mars"), fakes.scene_set(folder / "data" / "scenes")
    (folder / "tiny.yaml").write_text(f"{RECIPE}max_int8_loss: 1")
    return folder


@pytest.fixture(scope="module")
def trained(folder):
    return train(folder / "tiny.yaml", folder / "data", folder / "whole")


def test_a_run_ends_in_an_int8_folder_that_answers_as_its_card_says(folder, trained):
    scores = marsight.evaluate(folder / "data" / "ai4mars", folder / "whole", split="val")["ai4mars"]
    row = next(line for line in (folder / "whole" / "card.md").read_text().splitlines() if line.startswith("| mIoU"))
    assert row.endswith(f"| {scores.terrain.miou:.3f} |")
    wide = fakes.colour(shape=(130, 400))
    assert next(marsight.load(folder / "whole").analyze(wide)).scores == next(trained.analyze(wide)).scores


@pytest.mark.parametrize("which", ["trained", "model"])
def test_every_convolution_is_int8_with_weights_that_cannot_saturate(request, which):
    graph = onnx.load_from_string(request.getfixturevalue(which).parts.graph).graph
    arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    assert "Conv" not in {node.op_type for node in graph.node}
    weights = [arrays[node.input[3]] for node in graph.node if node.op_type == "QLinearConv"]
    # x86 without VNNI adds two products of a byte and a weight in a signed 16-bit number.
    assert 2 * 255 * max(np.abs(array.astype(int)).max() for array in weights) <= 32767


@pytest.mark.skipif(os.name != "posix" or torch.cuda.is_available(), reason="needs SIGKILL and repeatable arithmetic")
def test_a_killed_run_resumes_to_the_same_model(folder, trained, command):
    recipe, data, out = folder / "tiny.yaml", folder / "data", folder / "killed"
    assert subprocess.run([sys.executable, "-c", KILLED_AT_STEP_THREE, recipe, data, out]).returncode == -signal.SIGKILL
    assert not out.exists()
    assert torch.load(folder / "killed.work" / "last.ckpt")["global_step"] == 2

    assert "pass --resume" in command("train", recipe, "--data", data, "--out", out).err
    (folder / "other.yaml").write_text(f"{RECIPE}seed: 1")
    assert "another seed" in command("train", folder / "other.yaml", "--data", data, "--out", out, "--resume").err
    assert command("train", recipe, "--data", data, "--out", out, "--resume").code == 0
    assert marsight.load(out).parts.graph == trained.parts.graph


def test_an_existing_model_is_refused_before_any_work(folder, trained):
    with pytest.raises(ModelError, match="already exists"):
        train(folder / "tiny.yaml", folder / "no data", folder / "whole")
