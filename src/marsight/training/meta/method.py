"""The contract of a few-shot method: take a task's support set, then answer its queries."""

from collections.abc import Callable, Iterable
from typing import ClassVar, NamedTuple, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils._pytree import tree_map

Weights = dict[str, Tensor]
Answer = TypeVar("Answer")


class Task(NamedTuple):
    """One task, or with a leading axis on every field, several."""

    support: Tensor
    support_truth: Tensor
    queries: Tensor
    query_truth: Tensor
    outputs: Tensor
    """Which of the network's outputs the task's classes are. The truth is a position among these."""


class Method(nn.Module):
    """Works on the weights of `network` that require a gradient, and never changes the network itself.

    Batch norm is frozen throughout, so no query's answer depends on another.
    """

    meta_trained: ClassVar[bool] = True

    def __init__(
        self,
        network: nn.Module,
        inner_rate: float,
        inner_steps: int,
        loss: Callable[[Tensor, Tensor], Tensor] = functional.cross_entropy,
        *,
        body_rate: float = 1,
    ) -> None:
        super().__init__()
        self.network, self.inner_rate, self.inner_steps, self.loss = network.eval(), inner_rate, inner_steps, loss
        self.body_rate = body_rate

    def train(self, mode: bool = True) -> "Method":
        return self

    @property
    def weights(self) -> Weights:
        return {name: weight for name, weight in self.network.named_parameters() if weight.requires_grad}

    def answer(self, weights: Weights, task: Task) -> Tensor:
        """The outputs for the queries, after learning from the support set."""
        return self.run(self.adapted(weights, task), task.queries, task)

    def meta_gradient(self, weights: Weights, task: Task) -> tuple[Weights, Tensor]:
        """The direction in which the weights get worse as a start for this task, and the loss on its queries."""
        raise NotImplementedError

    def settle(self, inputs: Iterable[Tensor], labels: Tensor) -> None:
        """Make the network's head one that answers with no support set. `inputs` is the training set, in batches."""

    def run(self, weights: Weights, inputs: Tensor, task: Task) -> Tensor:
        outputs: Tensor = torch.func.functional_call(self.network, weights, inputs, tie_weights=False)
        return outputs.index_select(1, task.outputs)

    def adapted(self, weights: Weights, task: Task) -> Weights:
        """The inner loop: plain gradient descent on the support set. It can be differentiated."""
        gradient = torch.func.grad(lambda now: self.loss(self.run(now, task.support, task), task.support_truth))
        rates = {name: self.inner_rate * (self.body_rate if name.startswith("body.") else 1) for name in weights}
        for _ in range(self.inner_steps):
            weights = {name: weights[name].add(slope, alpha=-rates[name]) for name, slope in gradient(weights).items()}
        return weights

    def query_loss(self, weights: Weights, task: Task) -> Tensor:
        return self.loss(self.answer(weights, task), task.query_truth)

    def for_each(self, function: Callable[[Weights, Task], Answer], tasks: Task) -> Answer:
        """All tasks at once, each from the same weights."""
        weights = {name: weight.detach() for name, weight in self.weights.items()}
        answers: Answer
        if len(tasks.outputs) == 1:  # vmap would only slow the convolutions
            answers = tree_map(lambda value: value[None], function(weights, Task(*(part[0] for part in tasks))))
        else:
            answers = torch.func.vmap(function, in_dims=(None, 0))(weights, tasks)
        return answers
