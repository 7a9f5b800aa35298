"""A MAML episode on cached features and batched tasks, against the plain loop that runs the backbone at every step.

The time of filling the cache is counted, and shared among the 600 episodes that use it.
"""

import argparse
import copy
import time
from pathlib import Path

import numpy as np
import torch
from inputs import machine

from marsight.datasets.episodes import EpisodeSampler
from marsight.datasets.scene_sets import open_scene_set, scene_classes
from marsight.evaluation.few_shot import EPISODES
from marsight.progress import silent
from marsight.training.meta.tasks import answer_episodes
from marsight.training.scenes.learning import build, frames_of, learner
from marsight.training.scenes.recipe import SceneRecipe


def plain_episode(network, settings, pictures, support, queries):
    head = copy.deepcopy(network.head)
    optimizer = torch.optim.SGD(head.parameters(), settings.inner_rate)
    truth = torch.arange(len(support)).repeat_interleave(support.shape[1])

    def features(frames):
        return torch.cat([network.body(batch) for batch in pictures[frames.ravel()].split(8)])

    for _ in range(settings.inner_steps):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(head(features(support)), truth).backward()
        optimizer.step()
    return head(features(queries)).argmax(1).reshape(queries.shape).numpy()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--plain", type=int, default=3, help="episodes to run the plain way")
    options = parser.parse_args()
    dataset, recipe = open_scene_set(options.data), SceneRecipe.load("se-resnet-mtl", {"mixed_precision": False})
    test, classes = dataset.part("test"), scene_classes(dataset)
    network, frozen, method = learner(build(recipe, dataset), recipe.meta)
    frames = frames_of(test, classes, recipe, frozen, silent)
    pictures = frames_of(test, classes, recipe, frozen[:0], silent).inputs(range(len(test)), None)
    pictures = pictures.contiguous(memory_format=torch.channels_last)

    print(
        f"{machine()}, SE-ResNet50 in float32\n\n| Shots | Plain, ms | Cached, ms | Ratio | Same answers |\n"
        + "|---" * 5
        + "|"
    )
    for shots in (1, 5):
        episodes = EpisodeSampler(test, classes, shots).draw(EPISODES, np.random.default_rng(0))
        start = time.perf_counter()
        fast = answer_episodes(method, episodes, frames.cached(1, 0, silent).inputs)[: options.plain]
        middle = time.perf_counter()
        parts = zip(episodes.support[: options.plain], episodes.queries, strict=False)
        plain = np.array([plain_episode(network, recipe.meta, pictures, *episode) for episode in parts])
        cached_ms, plain_ms = 1000 * (middle - start) / EPISODES, 1000 * (time.perf_counter() - middle) / options.plain
        same = f"{(fast == plain).sum()} of {plain.size}"
        print(f"| {shots} | {plain_ms:.0f} | {cached_ms:.1f} | {plain_ms / cached_ms:.0f}x | {same} |")


if __name__ == "__main__":
    main()
