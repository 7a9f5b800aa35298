"""Episodes as tasks: meta-training on them, and answering them."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from marsight.arrays import Counts
from marsight.datasets.episodes import Episodes, EpisodeSampler
from marsight.progress import Track, silent
from marsight.training.device import device_name
from marsight.training.loop import Lesson
from marsight.training.meta.method import Method, Task

Inputs = Callable[[Sequence[int], np.random.Generator | None], Tensor]
"""From positions in the list of samples to what the trainable part of a network takes."""
_VECTOR_TASKS = 20


def _task(episode: Episodes, inputs: Inputs, generator: np.random.Generator | None) -> Task:
    """From one episode, whose arrays have no leading axis."""

    def part(frames: Counts) -> tuple[Tensor, Tensor]:
        truth = torch.arange(len(frames)).repeat_interleave(frames.shape[1])
        return inputs(frames.ravel().tolist(), generator).float(), truth

    return Task(*part(episode.support), *part(episode.queries), torch.from_numpy(episode.classes))


def _batched(tasks: Iterator[Task]) -> Iterator[Task]:
    """Tasks on cached vectors go together. One on pictures or feature maps fills the memory alone."""
    for first in tasks:
        others = zip(range(_VECTOR_TASKS - 1 if first.support.ndim == 2 else 0), tasks, strict=False)
        batch = [first, *(task for _, task in others)]
        yield Task(*(torch.stack(column).to(device_name()) for column in zip(*batch, strict=True)))


class MetaLesson(Lesson):
    """An epoch is one batch of new tasks, and so one step of the outer loop."""

    def __init__(self, method: Method, sampler: EpisodeSampler, inputs: Inputs, tasks: int) -> None:
        super().__init__()
        self.method, self.network, self.items = method, method.network, tasks
        self._sampler, self._inputs = sampler, inputs

    def train(self, mode: bool = True) -> "MetaLesson":
        return self

    def forward(self, items: list[int], generators: list[np.random.Generator]) -> dict[str, Tensor]:
        episodes = (Episodes(*(part[0] for part in self._sampler.draw(1, generator))) for generator in generators)
        tasks = (
            _task(episode, self._inputs, generator) for episode, generator in zip(episodes, generators, strict=True)
        )
        weights = self.method.weights
        total, sums = torch.zeros(()), {name: torch.zeros_like(weight) for name, weight in weights.items()}
        for batch in _batched(tasks):
            gradients, losses = self.method.for_each(self.method.meta_gradient, batch)
            total = total + losses.sum()
            for name, gradient in gradients.items():
                sums[name] += gradient.sum(0)
        # Zero, with the meta-gradient for its gradient: the optimizer and DDP then treat it like any loss.
        handle = sum(((weights[name] - weights[name].detach()) * gradient).sum() for name, gradient in sums.items())
        return {"loss": (total + handle) / len(items)}


@torch.no_grad()
def answer_episodes(method: Method, episodes: Episodes, inputs: Inputs, track: Track = silent) -> Counts:
    """For each query, the position of its answer among its episode's classes. Shaped like `episodes.queries`."""
    method.to(device_name())
    each = track(map(Episodes._make, zip(*episodes, strict=True)), "Episodes", len(episodes.classes))
    batches = _batched(_task(episode, inputs, None) for episode in each)
    answers = torch.cat([method.for_each(method.answer, batch).argmax(-1) for batch in batches])
    return np.asarray(answers.cpu().numpy().reshape(episodes.queries.shape))
