from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter
from sklearn.linear_model import LogisticRegression

import marsight
from marsight import DataError, ModelError
from marsight.runtime import adaptation
from marsight.runtime.scene import References
from tests import fakes

CLASSES = ("across", "down", "slanted")


def pictures(kind, seeds):
    return [fakes.pattern(kind, seed, (128, 128)) for seed in seeds]


@pytest.fixture
def examples(tmp_path):
    for kind, name in enumerate(CLASSES):
        for seed, picture in enumerate(pictures(kind, range(4))):
            fakes.save(tmp_path / "examples" / name / f"{seed}.png", picture)
    (tmp_path / "examples" / ".thumbnails").mkdir()
    return tmp_path / "examples"


def test_one_example_a_class_is_enough_and_the_base_is_unchanged(model, tmp_path):
    before = model.classes
    model.adapt({name: pictures(kind, [0]) for kind, name in enumerate(CLASSES)}).save(tmp_path / "new")
    answers = marsight.load(tmp_path / "new").analyze([pictures(kind, [9])[0] for kind in range(3)])
    assert tuple(result.scene for result in answers) == CLASSES
    assert model.classes == before


def test_the_head_is_the_regularised_logistic_regression(monkeypatch):
    monkeypatch.setattr(adaptation, "_STEPS", 3000)
    embeddings, labels = np.random.default_rng(0).normal(size=(12, 30)), np.arange(12) % 3
    head = adaptation.learn(None, CLASSES, References(embeddings, labels))
    centred = embeddings - embeddings.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    theirs = LogisticRegression(C=1 / adaptation._PENALTY_NEW, fit_intercept=False, tol=1e-9, max_iter=999)
    theirs.fit(centred / lengths, labels)
    np.testing.assert_allclose(head.weights * np.sqrt(np.mean(lengths**2)), theirs.coef_, atol=1e-3)


def test_kept_classes_keep_their_answers_and_a_known_name_is_not_doubled(model, scenes):
    adapted = model.adapt({"stripes": pictures(0, range(3)), "Rover Tracks": pictures(2, [0])}, keep_classes=True)
    assert adapted.classes == (*model.classes, "stripes")
    assert next(adapted.analyze(pictures(0, [9]))).scene == "stripes"
    kept = adapted.parts.provenance["adaptation"]["kept"]
    assert set(kept) == set(model.classes) and min(kept.values()) >= 0.9


def test_adapting_twice_changes_no_verdict(model, scenes, tmp_path):
    blurred = [Image.open(path).filter(ImageFilter.GaussianBlur(r)) for path in scenes.values() for r in (0, 3, 6)]
    adapted = model
    for name in "ab":
        adapted.adapt({name: pictures(0, [0]), "invalid": pictures(1, [0])}).save(tmp_path / name)
        adapted = marsight.load(tmp_path / name)
    assert adapted.parts.scene.guard.classes == model.classes
    assert [r.reason for r in adapted.analyze(blurred)] == [r.reason for r in model.analyze(blurred)]


def test_the_command_reports_accuracy_and_names_a_mislabelled_example(command, examples, tmp_path):
    wrong = fakes.save(examples / "down" / "oops.png", pictures(0, [7])[0])
    done = command("adapt", examples, "--out", tmp_path / "new")
    assert "Leave-one-out accuracy: 0.92, over 13 examples" in done.out
    assert f"- {wrong} looks like across" in done.out
    assert marsight.load(tmp_path / "new").classes == CLASSES
    assert "already exists" in command("adapt", examples, "--out", tmp_path / "new").err


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / "veins").mkdir(), 'class "veins" has no images'),
        (lambda folder: (folder / "down" / "cut.jpg").write_bytes(b""), "cut.jpg: the file is empty"),
        (lambda folder: fakes.save(folder / "down" / "twin.png", pictures(0, [0])[0]), "in two classes"),
        (lambda folder: fakes.save(folder / "loose.png", fakes.ground()), "loose.png is in no class's folder"),
    ],
)
def test_a_bad_example_is_named_and_no_model_is_left(command, examples, tmp_path, spoil, message):
    spoil(examples)
    done = command("adapt", examples, "--out", tmp_path / "new")
    assert done.code == 2 and message in done.err
    assert [path.name for path in tmp_path.iterdir()] == ["examples"]


def test_splits_are_not_taken_for_classes(model, tmp_path):
    for seed, split in enumerate(("Train", "val")):
        fakes.save(tmp_path / split / "veins" / "a.png", fakes.ground(seed))
    with pytest.raises(DataError, match=r"splits, not classes.*Train"):
        model.adapt(tmp_path)


def test_one_class_alone_is_refused(model):
    with pytest.raises(DataError, match="only class"):
        model.adapt({"veins": pictures(0, [0])})


def test_a_folder_of_format_1_can_be_adapted_but_has_no_frames_to_keep():
    old = marsight.load(Path(__file__).parent / "released" / "format-1")
    examples = {"a": fakes.ground(1), "b": fakes.pattern(0, 1)}
    assert old.adapt(examples).classes == ("a", "b")
    with pytest.raises(ModelError, match="stores no frames"):
        old.adapt(examples, keep_classes=True)
