import pytest

import marsight
from marsight.networks import dinov2
from tests import fakes


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return fakes.pattern_set(tmp_path_factory.mktemp("patterns"), ["Light-toned veins", "drill holes", "=dust"])


@pytest.mark.parametrize("recipe", ["onboard-msl", "ground"])
def test_a_head_keeps_the_sets_class_names_and_scores_as_its_card_says(tmp_path, data, model, monkeypatch, recipe):
    create = dinov2.create_backbone
    tiny = {"pretrained": False, "embed_dim": 16, "num_heads": 1, "init_values": 1.0}
    monkeypatch.setattr(dinov2, "create_backbone", lambda name, **options: create(name, **options | tiny))
    (tmp_path / "mine.yaml").write_text(f"extends: {recipe}\nleast_a_class: 10")
    card = marsight.train(tmp_path / "mine.yaml", data, tmp_path / "model").parts.card
    trained = marsight.load(tmp_path / "model")
    scores = marsight.evaluate(data, trained)[data.name].scene
    assert set(trained.classes) == {"Light-toned veins", "drill holes", "=dust"} and scores.accuracy > 0.9
    assert f"| Accuracy | 21 frames | {scores.accuracy:.3f} |" in card.split("test\n")[1]
    assert "21 frames of the set's train part, and 9 random views" in card
    ours, base = (next(each.analyze(fakes.ground())) for each in (trained, model))
    assert ours.reason == (base.reason if recipe == "onboard-msl" else None)
