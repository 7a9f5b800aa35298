"""Learning from labels, for whole pictures and for pixels alike."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from marsight.datasets.masks import UNLABELLED
from marsight.evaluation.metrics import Confusion
from marsight.training.device import in_precision, on_device
from marsight.training.loop import Lesson

_VALIDATION_VALUES = 8 * 3 * 224 * 224


class Examples(Protocol):
    def __len__(self) -> int: ...

    def draw(self, item: int, generator: np.random.Generator | None) -> tuple[Tensor, Tensor]:
        """A network's input and its truth: a random view, or without a generator the plain one."""


class Supervised(Lesson):
    """The network's first `classes` outputs are the classes. Its batch norms stay as they are unless they learn."""

    def __init__(
        self,
        network: nn.Module,
        train: Examples,
        val: Examples,
        loss: Callable[[Tensor, Tensor], Tensor],
        classes: int,
        *,
        mixed: bool,
    ) -> None:
        super().__init__()
        self.network, self.items = network, len(train)
        self._train, self._val, self._loss, self._classes, self._mixed = train, val, loss, classes, mixed

    def train(self, mode: bool = True) -> "Supervised":
        super().train(mode)
        for layer in self.modules():
            if isinstance(layer, nn.BatchNorm2d) and not layer.weight.requires_grad:
                layer.eval()
        return self

    def forward(self, items: list[int], generators: list[np.random.Generator]) -> dict[str, Tensor]:
        loss, truth, answers = self._run(list(map(self._train.draw, items, generators)))
        return {"loss": loss, "accuracy": (truth == answers).sum() / max(len(truth), 1)}

    def validate(self) -> dict[str, float]:
        total, confusion = 0.0, Confusion.of([], [], self._classes)
        items = range(len(self._val))
        size = max(1, _VALIDATION_VALUES // self._val.draw(0, None)[0].numel())
        for batch in (items[start : start + size] for start in items[::size]):
            loss, truth, answers = self._run([self._val.draw(item, None) for item in batch])
            total += loss.item() * len(batch)
            confusion += Confusion.of(truth.cpu().numpy(), answers.cpu().numpy(), self._classes)
        figures = {
            "val_loss": total / len(items),
            "val_accuracy": confusion.accuracy,
            "val_class_accuracy": confusion.class_mean(confusion.recall),
            "val_miou": confusion.class_mean(confusion.iou),
            "val_fwiou": confusion.frequency_weighted_iou,
        }
        return {name: value or 0 for name, value in figures.items()}

    def _run(self, pairs: list[tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor, Tensor]:
        inputs, truth = (on_device(torch.stack(column), self.network) for column in zip(*pairs, strict=True))
        with in_precision(mixed=self._mixed and inputs.ndim > 2):
            outputs = self.network(inputs.float())
        labelled = truth != UNLABELLED if truth.ndim > 1 else slice(None)
        answers = outputs[:, : self._classes].max(1).indices
        return self._loss(outputs.float(), truth), truth[labelled], answers[labelled]
