"""The whole experiment, with tiny networks on patterns."""

import json

import pytest
from PIL import Image

import marsight
from marsight import DataError, MarsightError
from marsight.experiments.scenes.plan import MODELS
from tests import fakes

pytestmark = pytest.mark.usefixtures("tiny_networks")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    fakes.pattern_set(root / "patterns"), fakes.msl_v1(root / "msl-v1")
    return root


@pytest.fixture(scope="module")
def finished(root, tmp_path_factory, tiny_networks):
    """A run that was interrupted in its third model, and the models that its second start trained."""
    out, trained = tmp_path_factory.mktemp("out"), []

    def interrupting(items, description, total=None):
        for item in items:
            if (description, item) == ("mobilenetv2: Epochs", 1):
                raise OSError("the disk is full")
            yield item

    def watching(items, description, total=None):
        trained.extend([description.split(":")[0]] if description.endswith("Epochs") else [])
        return items

    with pytest.raises(OSError, match="disk is full"):
        marsight.reproduce("scenes", root, out, track=interrupting)
    assert not (out / "results.json").exists()
    return out, marsight.reproduce("scenes", root, out, track=watching), trained


def test_a_second_start_trains_only_what_was_unfinished(finished):
    assert [name for name in finished[2] if name in MODELS] == list(MODELS)[2:]


def test_every_method_has_both_protocols_and_every_table_the_papers_figures(finished):
    out, results, _ = finished
    assert results == json.loads((out / "results.json").read_text())
    for method in ("maml", "fomaml", "reptile", "meta-baseline", "fine-tuning", "prototypes"):
        for trial in ("known", "unseen"):
            scores = results["few_shot"]["se-resnet50"][method][trial]["5"]
            assert (scores["protocol"], scores["episodes"], scores["shots"]) == (f"{trial} classes", 100, 5)
    assert results["few_shot"]["se-resnet50"]["prototypes"]["unseen"]["5"]["accuracy"] > 0.9
    for number in range(2, 8):
        first_row = next(iter(results["tables"][f"table-{number}"]["rows"].values()))
        assert any(cell["paper"] is not None and cell["ours"] is not None for cell in first_row.values())
    assert "paper: 0.905 ± 0.014" in (out / "report.html").read_text()
    assert {round(Image.open(out / figure["file"]).info["dpi"][0]) for figure in results["figures"]} == {600}


def test_a_brief_run_never_finds_a_papers_accuracy_wanting(finished):
    assert "does not hold" not in [claim["verdict"] for claim in finished[1]["claims"][1:]]


@pytest.mark.parametrize("name", ["resnet50-scratch", "se-resnet50-reptile", "se-resnet50-gates-maml-everything"])
def test_a_models_folder_scores_what_the_results_say(root, finished, name):
    out, results, _ = finished
    base = max((base for base in MODELS if name.startswith(base)), key=len)
    record = results["models"][name] if name == base else results["few_shot"][base][name.removeprefix(f"{base}-")]
    scores = marsight.evaluate(root / "patterns", out / "models" / name)["patterns"].scene
    assert scores.confusion == record["test"]["confusion"]
    assert scores.calibration_error == pytest.approx(record["test"]["calibration_error"], abs=1e-4)


def test_another_budget_or_a_foreign_folder_is_refused(root, finished):
    with pytest.raises(MarsightError, match="another budget"):
        marsight.reproduce("scenes", root, finished[0], budget="cpu")
    with pytest.raises(MarsightError, match="holds other files"):
        marsight.reproduce("scenes", root, root)


def test_a_class_too_small_for_an_episode_is_refused_before_any_training(tmp_path):
    with pytest.raises(DataError, match='"invalid" has 3 images'):
        marsight.reproduce("scenes", fakes.pattern_set(tmp_path / "set", frames=3), tmp_path / "out")
    assert not (tmp_path / "out").exists()
