import pytest
import torch
from torch import nn
from torch.nn import functional

from marsight.networks.classifier import BACKBONES, Classifier
from marsight.networks.gates import Gate
from marsight.training.meta import METHODS
from marsight.training.meta.method import Task
from tests import tiny

TRAINED = [name for name, method in METHODS.items() if method.meta_trained]


@pytest.fixture
def network(monkeypatch):
    """With smooth activations, since finite differences cannot cross ReLU's corner."""
    monkeypatch.setitem(BACKBONES, "tiny", tiny.backbone)
    torch.manual_seed(0)
    network = Classifier.on("tiny", 4, pretrained=False)
    network.add_gates(lambda channels: Gate(channels, 4, "gelu", "random"))
    for module in network.modules():
        for name, child in module.named_children():
            if isinstance(child, nn.ReLU | nn.MaxPool2d):
                setattr(module, name, nn.GELU() if isinstance(child, nn.ReLU) else nn.AvgPool2d(2))
    for _ in range(30):
        network(torch.randn(8, 3, 32, 32))
    return network.double()


def pictures_task():
    pictures = torch.randn(9, 3, 32, 32, dtype=torch.double)
    return Task(pictures[:3], torch.arange(3), pictures[3:], torch.arange(6) % 3, torch.tensor([0, 2, 3]))


def detached(method):
    return {name: weight.detach() for name, weight in method.weights.items()}


@pytest.mark.parametrize("scope", ["head", "gates", "everything"])
def test_mamls_meta_gradient_matches_finite_differences_and_the_first_order_one_does_not(network, scope):
    network.split(scope)
    maml, fomaml = (METHODS[name](network, 0.05, 2) for name in ("maml", "fomaml"))
    task, weights = pictures_task(), detached(maml)
    direction = {name: torch.randn_like(weight) for name, weight in weights.items()}

    def loss_at(step):
        return maml.query_loss({name: weights[name] + step * direction[name] for name in weights}, task).item()

    def slope(method):
        gradient, _ = method.meta_gradient(weights, task)
        return sum((gradient[name] * direction[name]).sum().item() for name in weights)

    measured = (loss_at(1e-7) - loss_at(-1e-7)) / 2e-7
    assert slope(maml) == pytest.approx(measured, rel=1e-5)
    assert slope(fomaml) != pytest.approx(measured, rel=1e-3)


@pytest.mark.parametrize("name", METHODS)
def test_no_query_sees_another_and_the_network_is_left_alone(network, name):
    network.split("everything")
    method, task = METHODS[name](network.train(), 0.05, 2).train(), pictures_task()
    before = {key: value.clone() for key, value in network.state_dict().items()}
    together = method.answer(detached(method), task)
    alone = method.answer(detached(method), task._replace(queries=task.queries[4:5]))
    torch.testing.assert_close(alone[0], together[4])
    assert together.shape == (6, 3) and together.std(0).min() > 1e-4
    assert all(torch.equal(value, before[key]) for key, value in network.state_dict().items())


@pytest.mark.parametrize("name", METHODS)
def test_cached_and_batched_tasks_answer_as_the_plain_loop_does(network, name):
    frozen, head = network.eval().split("head")
    tasks, plain = [pictures_task() for _ in range(3)], METHODS[name](network, 0.5, 3)
    cached = [task._replace(support=frozen(task.support), queries=frozen(task.queries)) for task in tasks]
    method = METHODS[name](head, 0.5, 3)
    answers = method.for_each(method.answer, Task(*map(torch.stack, zip(*cached, strict=True))))
    torch.testing.assert_close(answers, torch.stack([plain.answer(detached(plain), task) for task in tasks]))


def test_the_inner_loop_is_what_torchs_sgd_does(network):
    _, head = network.split("head")
    features, truth = torch.randn(4, 32, dtype=torch.double), torch.arange(4)
    method = METHODS["fine-tuning"](head, 0.3, 4)
    ours = method.answer(detached(method), Task(features, truth, features, truth, truth))
    optimizer = torch.optim.SGD(head.parameters(), 0.3)
    for _ in range(4):
        optimizer.zero_grad()
        functional.cross_entropy(head(features), truth).backward()
        optimizer.step()
    torch.testing.assert_close(ours, head(features))


def test_the_body_takes_its_share_of_the_inner_rate(network):
    network.split("everything")
    task, methods = pictures_task(), [METHODS["maml"](network, 0.1, 1, body_rate=share) for share in (1, 0.25)]
    start = detached(methods[0])
    full, part = (method.adapted(start, task) for method in methods)
    for name, weight in start.items():
        torch.testing.assert_close(part[name] - weight, (full[name] - weight) * (1 if "head" in name else 0.25))


def sinusoids(count, generator):
    """Finn et al.'s tasks: ten points of a sine of unknown amplitude and phase, and ten more to predict."""
    amplitude, phase = torch.rand(2, count, 1, 1, generator=generator)
    x = torch.rand(count, 20, 1, generator=generator) * 10 - 5
    y = (0.1 + 4.9 * amplitude) * torch.sin(x - torch.pi * phase)
    return Task(x[:, :10], y[:, :10], x[:, 10:], y[:, 10:], torch.zeros(count, 1, dtype=torch.long))


def error_after_meta_training(name, inner_steps):
    torch.manual_seed(0)
    generator = torch.Generator().manual_seed(0)
    network = nn.Sequential(nn.Linear(1, 40), nn.ReLU(), nn.Linear(40, 40), nn.ReLU(), nn.Linear(40, 1))
    method = METHODS[name](network, 0.01, inner_steps, functional.mse_loss)
    optimizer = torch.optim.Adam(network.parameters(), 0.005)
    for _ in range(700):
        gradients, _ = method.for_each(method.meta_gradient, sinusoids(25, generator))
        for key, weight in method.weights.items():
            weight.grad = gradients[key].mean(0)
        optimizer.step()
    method.inner_steps = max(1, inner_steps)
    return method.for_each(method.query_loss, sinusoids(500, generator)).mean().item()


def test_maml_learns_a_sinusoid_in_one_step_and_training_on_all_tasks_at_once_does_not():
    assert error_after_meta_training("maml", 1) < 0.5 * error_after_meta_training("maml", 0)


@pytest.mark.parametrize("name", TRAINED)
def test_every_meta_gradient_points_uphill(name):
    torch.manual_seed(0)
    method = METHODS[name](Classifier(nn.Sequential(), nn.Linear(6, 3)), 0.01, 3)
    truth = torch.arange(30) % 3
    features = functional.one_hot(truth, 6) + 0.5 * torch.randn(30, 6)
    task, weights = Task(features[:15], truth[:15], features[15:], truth[15:], torch.arange(3)), detached(method)
    gradient, loss = method.meta_gradient(weights, task)
    assert loss == pytest.approx(method.query_loss(weights, task).item())
    assert method.query_loss({key: weights[key] - 0.01 * gradient[key] for key in weights}, task) < loss
