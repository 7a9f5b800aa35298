import pytest

from marsight import ModelError
from marsight.training.recipe import load_recipe


def test_a_file_needs_only_the_keys_that_differ(tmp_path):
    (tmp_path / "r.yaml").write_text("learning_rate: 1e-4\nlosses: {scene: 2}")
    mine, onboard = load_recipe(tmp_path / "r.yaml"), load_recipe("onboard")
    assert (mine.learning_rate, mine.losses.scene) == (0.0001, 2)
    assert (mine.steps, mine.losses.terrain) == (onboard.steps, onboard.losses.terrain)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("step: 5", 'did you mean "steps"'),
        ("sides: [100]", "multiple of 32"),
        ("a: [", "not valid YAML"),
        ("- a", "key: value"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    (tmp_path / "r.yaml").write_text(text)
    with pytest.raises(ModelError, match=message):
        load_recipe(tmp_path / "r.yaml")
