"""Reptile (Nichol et al., 2018): move the start toward the weights that each task ends at."""

from torch import Tensor

from marsight.training.meta.method import Method, Task, Weights


class Reptile(Method):
    def meta_gradient(self, weights: Weights, task: Task) -> tuple[Weights, Tensor]:
        """The step back, over the inner rate, as its authors hand it to Adam. The queries only measure the loss."""
        adapted = self.adapted(weights, task)
        gradient = {name: (weights[name] - adapted[name]) / self.inner_rate for name in weights}
        return gradient, self.loss(self.run(adapted, task.queries, task), task.query_truth)
