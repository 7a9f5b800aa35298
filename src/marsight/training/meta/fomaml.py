"""First-order MAML (Finn et al., 2017): the gradient at the adapted weights stands in for that at the start."""

import torch
from torch import Tensor

from marsight.training.meta.method import Method, Task, Weights


class Fomaml(Method):
    def meta_gradient(self, weights: Weights, task: Task) -> tuple[Weights, Tensor]:
        def query_loss(adapted: Weights) -> Tensor:
            return self.loss(self.run(adapted, task.queries, task), task.query_truth)

        gradient, loss = torch.func.grad_and_value(query_loss)(self.adapted(weights, task))
        return gradient, loss
