import pytest

from marsight import ModelError
from marsight.training.areas.recipe import AreaRecipe
from marsight.training.head.recipe import HeadRecipe
from marsight.training.onboard.recipe import OnboardRecipe
from marsight.training.recipe import RECIPES, read_recipe
from marsight.training.scenes.recipe import SceneRecipe

KINDS = {kind.task: kind for kind in (HeadRecipe, OnboardRecipe, SceneRecipe, AreaRecipe)}


def load(recipe):
    return KINDS[read_recipe(recipe)["task"]].load(recipe)


@pytest.mark.parametrize("name", RECIPES)
def test_a_copy_of_a_bundled_recipe_is_that_recipe(tmp_path, name):
    (tmp_path / "copy.yaml").write_bytes(RECIPES[name].read_bytes())
    assert load(tmp_path / "copy.yaml") == load(name)


def test_a_file_needs_only_the_keys_that_differ(tmp_path):
    (tmp_path / "r.yaml").write_text("learning_rate: 1e-4\nlosses: {scene: 2}")
    mine, onboard = load(tmp_path / "r.yaml"), load("onboard")
    assert (mine.learning_rate, mine.losses.scene) == (0.0001, 2)
    assert (mine.steps, mine.losses.terrain) == (onboard.steps, onboard.losses.terrain)


def test_the_papers_settings_are_inherited(tmp_path):
    (tmp_path / "r.yaml").write_text("extends: se-resnet50\nmeta: {method: reptile}")
    recipe = load(tmp_path / "r.yaml")
    schedule, meta = recipe.schedule, recipe.meta
    assert (schedule.learning_rate, schedule.weight_decay, schedule.batch) == (1e-3, 1e-4, 8)
    assert (schedule.decay, schedule.patience, schedule.epochs, recipe.gates.reduction) == ("plateau", 20, 200, 16)
    assert (meta.method, meta.inner_rate, meta.schedule.learning_rate) == ("reptile", 0.01, 0.001)
    assert (meta.schedule.batch, meta.schedule.epochs) == (20, 40)


def test_a_body_that_is_meta_trained_whole_takes_a_lower_rate_unless_told_otherwise():
    changes = ({"adapts": "gates"}, {"adapts": "everything"}, {"adapts": "everything", "schedule": {"body_rate": 1}})
    assert [SceneRecipe.load("se-resnet-mtl", {"meta": meta}).meta.schedule.body_rate for meta in changes] == [
        1,
        0.01,
        1,
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("step: 5", 'did you mean "steps"'),
        ("sides: [100]", "multiple of 32"),
        ("a: [", "not valid YAML"),
        ("- a", "key: value"),
        ("extends: resnet5", 'extends "resnet5"'),
        ("backbone: resnet18\nside: 64", "which extends onboard"),
        ("extends: resnet18\nepochs: 1", 'did you mean "schedule: {epochs: ...}"'),
        ("extends: resnet18\ntask: areas", 'task is not "areas"'),
        ("task: driving", '"driving"'),
        ("extends: resnet50\nschedule: {epoch: 3}", 'did you mean "epochs"'),
        ("extends: resnet50\nbackbone: vgg", "choose from resnet50"),
        ("extends: resnet50\npretrained: false", "trains must be everything"),
        ("extends: resnet50\nschedule: {watch: speed}", "schedule.watch"),
        ("extends: resnet-mtl\nmeta: {method: mammal}", "choose from maml"),
        ("extends: resnet-mtl\nmeta: {schedule: {watch: val_loss}}", "no validation"),
        ("extends: deeplab-drn\nsegmenter: null", "nothing to train"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    (tmp_path / "r.yaml").write_text(text)
    with pytest.raises(ModelError, match=message):
        load(tmp_path / "r.yaml")
