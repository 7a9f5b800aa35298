"""Meta-Baseline (Chen et al., 2021): from a trained classifier, meta-learn features whose nearest class mean, by
cosine, is the right one."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from marsight.networks.classifier import Classifier
from marsight.training.meta.maml import Maml
from marsight.training.meta.method import Task, Weights

_FIRST_TEMPERATURE = 10.0


class _Features(nn.Module):
    """With a frozen body the published method would learn its temperature alone, so each feature gets a gain too."""

    def __init__(self, classifier: Classifier) -> None:
        super().__init__()
        self.body = classifier.body
        self.gains = nn.Parameter(torch.ones(classifier.head.in_features))
        self.temperature = nn.Parameter(torch.tensor(_FIRST_TEMPERATURE))

    def forward(self, inputs: Tensor) -> Tensor:
        features: Tensor = self.body(inputs) * self.gains
        return features


class MetaBaseline(Maml):
    """It has no inner loop, so the meta-gradient is the plain gradient of the queries' loss."""

    network: _Features

    def __init__(self, network: Classifier, *arguments: Any, **options: Any) -> None:
        super().__init__(_Features(network), *arguments, **options)
        self._heads = [network.head]  # in a list, so that it is no part of this module

    def answer(self, weights: Weights, task: Task) -> Tensor:
        support, queries = (torch.func.functional_call(self.network, weights, x) for x in (task.support, task.queries))
        means = _directions(support, task.support_truth, len(task.outputs))
        return weights["temperature"] * functional.normalize(queries) @ means.T

    @torch.no_grad()
    def settle(self, inputs: Iterable[Tensor], labels: Tensor) -> None:
        """The nearest class mean of the training set. It is a linear head: a query's length scales all its logits."""
        (head,) = self._heads
        features = torch.cat([self.network(batch) for batch in inputs])
        scale = self.network.gains * self.network.temperature / features.norm(dim=1).mean()
        head.weight.copy_(_directions(features, labels, head.out_features) * scale)
        head.bias.zero_()


def _directions(features: Tensor, labels: Tensor, classes: int) -> Tensor:
    members = labels == torch.arange(classes, device=labels.device)[:, None]
    return functional.normalize(members.to(features.dtype) @ features)
