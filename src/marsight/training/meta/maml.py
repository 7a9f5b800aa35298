"""MAML (Finn et al., 2017): learn the start from which a few gradient steps do best."""

import torch
from torch import Tensor

from marsight.training.meta.method import Method, Task, Weights


class Maml(Method):
    def meta_gradient(self, weights: Weights, task: Task) -> tuple[Weights, Tensor]:
        """Second order: the queries' loss is differentiated through the inner loop."""
        gradient, loss = torch.func.grad_and_value(self.query_loss)(weights, task)
        return gradient, loss
