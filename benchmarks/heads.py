"""Heads for adapting, on one model's embeddings: unseen classes of MSL v1, in the episodes of `evaluate --shots`."""

import numpy as np
import torch
from inputs import arguments

import marsight
from marsight.datasets.episodes import WAYS, EpisodeSampler
from marsight.datasets.layouts import open_one
from marsight.evaluation.embeddings import embed
from marsight.evaluation.few_shot import EPISODES, are_right, unseen_frames
from marsight.runtime.adaptation import learn
from marsight.runtime.scene import References
from marsight.training.meta import METHODS
from marsight.training.meta.tasks import MetaLesson, answer_episodes


def episodes_of(samples, shots, model):
    samples, classes = unseen_frames(samples, shots)
    return EpisodeSampler(samples, classes, shots), embed(model, samples), len(classes)


def directions(embeddings, model):
    offsets = embeddings - model.parts.scene.references.embeddings.mean(axis=0)
    return offsets / np.linalg.norm(offsets, axis=-1, keepdims=True)


def meta_learned(model, data, shots, episodes, inputs):
    """MAML's start for a linear head, learned on MSL v2.1's train part."""
    sampler, embeddings, classes = episodes_of(open_one(data / "msl-v2.1").part("train"), shots, model)
    known = torch.from_numpy(directions(embeddings, model))
    torch.manual_seed(0)
    method = METHODS["maml"](torch.nn.Linear(known.shape[1], classes), 5.0, 10)
    lesson = MetaLesson(method, sampler, lambda items, _: known[items], 20)
    optimizer, generator = torch.optim.Adam(method.network.parameters(), 0.003), np.random.default_rng(0)
    for _ in range(100):
        optimizer.zero_grad()
        lesson(list(range(20)), [generator] * 20)["loss"].backward()
        optimizer.step()
    # A new class has no output of its own, so each starts from the mean of those that were learned.
    for weight in method.network.parameters():
        weight.data = weight.data.mean(0, keepdim=True).expand_as(weight).clone()
    first_outputs = episodes._replace(classes=np.tile(np.arange(WAYS), (EPISODES, 1)))
    return answer_episodes(method, first_outputs, lambda items, _: torch.from_numpy(inputs[items]))


def main():
    options = arguments(__doc__)
    model, rows = marsight.load(options.model), {}
    for shots in (1, 5):
        sampler, embeddings, _ = episodes_of(open_one(options.data / "msl-v1").samples, shots, model)
        episodes, inputs = sampler.draw(EPISODES, np.random.default_rng([0, shots])), directions(embeddings, model)
        labels = np.arange(WAYS).repeat(shots)

        def prototypes(support, queries, inputs=inputs):
            means = inputs[support].mean(axis=1)
            return inputs[queries] @ (means / np.linalg.norm(means, axis=1, keepdims=True)).T

        def ridge(support, queries, inputs=inputs, labels=labels):
            seen = inputs[support.ravel()]
            return (
                inputs[queries]
                @ seen.T
                @ np.linalg.solve(seen @ seen.T + 0.3 * np.eye(len(seen)), np.eye(WAYS)[labels])
            )

        def logistic(support, queries, embeddings=embeddings, labels=labels):
            head = learn(model.parts.scene, list("abcde"), References(embeddings[support.ravel()], labels))
            return head.probabilities(embeddings[queries])

        pairs = list(zip(episodes.support, episodes.queries, strict=True))
        for head in (prototypes, ridge, logistic):
            scores = np.array([head(*pair) for pair in pairs])
            right = are_right(scores.argmax(axis=-1))
            rows.setdefault(head.__name__, []).append(right.mean())
        confidence = scores.max(axis=-1)
        rows.setdefault("logistic: mean confidence", []).append(confidence.mean())
        rows.setdefault("logistic: share that is sure", []).append((confidence >= 0.9).mean())
        rows.setdefault("logistic: accuracy of those", []).append(right[confidence >= 0.9].mean())
        answers = meta_learned(model, options.data, shots, episodes, inputs)
        rows.setdefault("meta-learned start", []).append(are_right(answers).mean())
    print("| Head | 1 shot | 5 shots |\n|---|---|---|")
    for name, (one, five) in rows.items():
        print(f"| {name} | {one:.3f} | {five:.3f} |")


if __name__ == "__main__":
    main()
