"""Epochs on Lightning: the schedule, early stopping, a checkpoint after each, and DDP on several devices."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import lightning
import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.optim.lr_scheduler import PolynomialLR, ReduceLROnPlateau
from torch.utils.data import DataLoader

from marsight.files import staged
from marsight.progress import Track, silent
from marsight.settings import Settings
from marsight.training.device import lightning_trainer, quiet_lightning, slow_layers_in_float32

History = list[dict[str, float]]
"""The figures of each epoch."""
Figure = Literal["train_loss", "val_loss", "val_accuracy", "val_miou"]
_PLATEAU_EPOCHS = 5


class Schedule(Settings):
    """The keys are explained in recipes/resnet50.yaml."""

    epochs: PositiveInt
    batch: Annotated[int, Field(ge=2)]
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat
    body_rate: PositiveFloat = 1
    repeats: PositiveInt = 1
    decay: Literal["none", "plateau", "poly"]
    watch: Figure
    patience: PositiveInt | None
    keep: Figure | Literal["last"]


class Lesson(nn.Module):
    """What is learned. Its `network` holds every weight that changes; a pretrained part is called `body`."""

    network: nn.Module
    items: int

    def forward(self, items: list[int], generators: list[np.random.Generator]) -> dict[str, Tensor]:
        """The mean `loss` of these items, and any other figures. All chance comes from an item's own generator."""
        raise NotImplementedError

    def validate(self) -> dict[str, float]:
        return {}


def best_epoch(history: History, figure: Figure | Literal["last"]) -> int:
    if figure == "last":
        return len(history) - 1
    sign = 1 if figure.endswith("loss") else -1
    return int(np.argmin(np.nan_to_num([sign * epoch[figure] for epoch in history], nan=np.inf)))


def stopped_early(history: History, schedule: Schedule) -> bool:
    return schedule.patience is not None and len(history) - best_epoch(history, schedule.watch) > schedule.patience


def fit(
    network: nn.Module,
    lesson: Callable[[], Lesson],
    schedule: Schedule,
    folder: Path,
    *,
    seed: int,
    devices: int = 1,
    track: Track = silent,
) -> History:
    """Train `network` in place, and leave it with the weights that the schedule keeps.

    `folder` holds the checkpoint, from which a killed run goes on. If the run is finished, `lesson` is not even made.
    """
    finished, checkpoint = folder / "kept.ckpt", folder / "last.ckpt"
    if not finished.exists():
        run = _Run(lesson(), schedule, seed, checkpoint, track)
        if not checkpoint.exists() or not _is_over(_read(checkpoint)["history"], schedule):
            trainer = lightning_trainer(
                devices, max_epochs=-1, reload_dataloaders_every_n_epochs=1, use_distributed_sampler=False, logger=False
            )
            with quiet_lightning(), slow_layers_in_float32(run):
                trainer.fit(run, ckpt_path=checkpoint if checkpoint.exists() else None)
        last = _read(checkpoint)
        run.lesson.network.load_state_dict(last["kept"])
        _write_history(last["history"], folder / "history.csv")
        # Through memory, since torch tells of a full disk only by an assertion's text.
        torch.save({"weights": network.state_dict(), "history": last["history"]}, content := io.BytesIO())
        with staged(finished) as partial:
            partial.write_bytes(content.getbuffer())
        checkpoint.unlink()
    saved = _read(finished)
    network.cpu().eval().load_state_dict(saved["weights"])
    return list(saved["history"])


def _read(path: Path) -> dict[str, Any]:
    return dict(torch.load(path, "cpu", weights_only=True))


def _is_over(history: History, schedule: Schedule) -> bool:
    return len(history) >= schedule.epochs or stopped_early(history, schedule)


def _write_history(history: History, path: Path) -> None:
    with staged(path) as partial, partial.open("w", newline="") as file:
        writer = csv.DictWriter(file, history[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(history)


class _Run(lightning.LightningModule):
    """An epoch depends on the seed and its number alone. Devices share each batch, so their count changes nothing but
    the statistics of a batch norm that learns."""

    def __init__(self, lesson: Lesson, schedule: Schedule, seed: int, checkpoint: Path, track: Track) -> None:
        super().__init__()
        self.lesson, self.schedule, self.seed, self.checkpoint, self.track = lesson, schedule, seed, checkpoint, track
        self.steps = max(1, lesson.items * schedule.repeats // schedule.batch)
        self.history: History = []
        self.kept: dict[str, Tensor] = {}
        self.decay_state: dict[str, Any] = {}
        self.sums = Counter[str]()

    def configure_optimizers(self) -> torch.optim.Optimizer:
        schedule = self.schedule
        learning = [(name, w) for name, w in self.lesson.network.named_parameters() if w.requires_grad]
        groups = [
            {"params": [w for name, w in learning if name.startswith("body.") == in_body], "lr": rate}
            for in_body, rate in ((False, schedule.learning_rate), (True, schedule.learning_rate * schedule.body_rate))
        ]
        optimizer = torch.optim.Adam(groups, weight_decay=schedule.weight_decay, fused=True)
        mode: Literal["min", "max"] = "min" if schedule.watch.endswith("loss") else "max"
        self.decay = (
            PolynomialLR(optimizer, schedule.epochs * self.steps, 0.9)
            if schedule.decay == "poly"
            else ReduceLROnPlateau(optimizer, mode, factor=0.5, patience=_PLATEAU_EPOCHS)
        )
        self.decay.load_state_dict(self.decay.state_dict() | self.decay_state)
        return optimizer

    def on_train_start(self) -> None:
        track = self.track if self.trainer.is_global_zero else silent
        self.ticks: Iterator[int] = iter(track(range(len(self.history), self.schedule.epochs), "Epochs"))

    def train_dataloader(self) -> DataLoader[Tensor]:
        order = np.random.default_rng([self.seed, len(self.history)]).permutation(
            self.lesson.items * self.schedule.repeats
        )
        # The odd items join other batches: a last batch of one would break batch norm.
        batches = np.array_split(order, self.steps)
        shares: Any = [np.array_split(batch, self.trainer.world_size)[self.global_rank] for batch in batches]
        return DataLoader(shares, batch_size=None)

    def on_train_epoch_start(self) -> None:
        next(self.ticks, None)
        torch.manual_seed(self.seed + len(self.history))  # for dropout
        self.lesson.train()
        self.sums.clear()

    def training_step(self, batch: Tensor) -> Tensor:
        draws = batch.tolist()
        generators = [np.random.default_rng([self.seed, len(self.history), draw, 1]) for draw in draws]
        figures: dict[str, Tensor] = self.lesson([draw % self.lesson.items for draw in draws], generators)
        self.sums.update({f"train_{name}": value.item() / self.steps for name, value in figures.items()})
        return figures["loss"]

    def on_train_batch_end(self, *_: Any) -> None:
        if isinstance(self.decay, PolynomialLR):
            self.decay.step()

    def on_train_epoch_end(self) -> None:
        strategy, schedule = self.trainer.strategy, self.schedule
        figures = {name: float(strategy.reduce(torch.tensor(v, device=self.device))) for name, v in self.sums.items()}
        with torch.no_grad():
            figures |= strategy.broadcast(self.lesson.eval().validate() if self.trainer.is_global_zero else {})
        rate = self.decay.optimizer.param_groups[0]["lr"]
        self.history.append({"epoch": len(self.history) + 1, "learning_rate": rate} | figures)
        if schedule.decay == "plateau":
            self.decay.step(figures[schedule.watch])  # type: ignore[arg-type]
        if best_epoch(self.history, schedule.keep) == len(self.history) - 1:
            self.kept = {name: w.to("cpu", copy=True) for name, w in self.lesson.network.state_dict().items()}
        self.trainer.should_stop = _is_over(self.history, schedule)
        if self.trainer.is_global_zero:
            with staged(self.checkpoint) as partial:
                self.trainer.save_checkpoint(partial)
        else:
            self.trainer.save_checkpoint(self.checkpoint)  # every process must ask, and only the first writes

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint |= {"history": self.history, "kept": self.kept, "decay": self.decay.state_dict()}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.history, self.kept, self.decay_state = checkpoint["history"], checkpoint["kept"], checkpoint["decay"]
