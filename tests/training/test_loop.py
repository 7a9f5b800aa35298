import numpy as np
import pytest
import torch
from torch import nn

from marsight.training.loop import Lesson, Schedule, fit


class Scripted(Lesson):
    """Its validation figures are given, so that the schedule's answers to them can be checked."""

    def __init__(self, accuracies, losses, items=9):
        super().__init__()
        self.network, self.items = nn.Linear(1, 1), items
        self.figures, self.weights, self.batches = iter(zip(accuracies, losses, strict=False)), [], []

    def forward(self, items, generators):
        self.batches.append(items)
        return {"loss": self.network(torch.ones(1, 1)).sum()}

    def validate(self):
        self.weights.append(self.network.weight.item())
        return dict(zip(("val_accuracy", "val_loss"), next(self.figures), strict=True))


def run(lesson, folder, **changes):
    paper = {"epochs": 200, "batch": 8, "learning_rate": 0.001, "weight_decay": 0, "decay": "plateau"}
    schedule = Schedule(**paper | {"watch": "val_accuracy", "patience": 20, "keep": "val_loss"} | changes)
    return fit(lesson.network, lambda: lesson, schedule, folder, seed=0)


def test_a_plateau_halves_the_rate_then_stops_the_run_and_the_lowest_loss_is_kept(tmp_path):
    lesson = Scripted([0.5, 0.9, *[0.8] * 99], [3, 2, 2, 1, *[2] * 99])
    history = run(lesson, tmp_path)
    assert len(history) == 2 + 20
    assert [epoch["learning_rate"] for epoch in history[7:9]] == [0.001, 0.0005]
    assert lesson.network.weight.item() == lesson.weights[3] != lesson.weights[-1]


@pytest.mark.parametrize("items", [2, 9, 17])
def test_every_item_is_seen_once_an_epoch_and_never_alone(tmp_path, items):
    lesson = Scripted([0] * 3, [0] * 3, items)
    run(lesson, tmp_path, epochs=3)
    assert np.bincount(np.concatenate(lesson.batches)).tolist() == [3] * items
    assert min(map(len, lesson.batches)) >= 2


def test_a_finished_run_is_loaded_and_not_made_again(tmp_path):
    first, second = Scripted([0] * 2, [1, 0]), Scripted([], [])
    assert run(first, tmp_path, epochs=2) == run(second, tmp_path, epochs=2)
    assert second.network.weight == first.network.weight and not second.batches
