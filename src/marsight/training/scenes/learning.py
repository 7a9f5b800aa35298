"""A scene classifier learns: first from labels, then from episodes."""

import copy
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.optim.swa_utils import update_bn

from marsight.datasets.episodes import EpisodeSampler
from marsight.datasets.sample import Dataset, Sample
from marsight.datasets.scene_sets import scene_classes, widened
from marsight.networks.classifier import Classifier
from marsight.networks.gates import Gate
from marsight.progress import Track
from marsight.training.device import check_devices, device_name, in_precision, on_device
from marsight.training.loop import History, fit
from marsight.training.meta import METHODS, MetaSettings
from marsight.training.meta.method import Method
from marsight.training.meta.tasks import MetaLesson
from marsight.training.scenes.frames import Balanced, CachedFrames, Frames
from marsight.training.scenes.recipe import SceneRecipe
from marsight.training.supervised import Supervised

_BATCH_NORM_FRAMES, _BATCH_NORM_BATCH = 256, 32


def build(recipe: SceneRecipe, dataset: Dataset, devices: int = 1) -> Classifier:
    """The untrained network. Whatever would stop its training later is refused here."""
    classes = scene_classes(dataset)
    check_devices(devices, recipe.schedule.batch)
    torch.manual_seed(recipe.seed)
    network = Classifier.on(recipe.backbone, len(classes), pretrained=recipe.pretrained)
    if gates := recipe.gates:
        network.add_gates(lambda channels: Gate(channels, gates.reduction, gates.activation, gates.start))
    if recipe.meta:
        check_devices(devices, recipe.meta.schedule.batch)
        EpisodeSampler(dataset.part("train"), classes, recipe.meta.shots).draw(1, np.random.default_rng(0))
        network.split(recipe.meta.adapts, recipe.meta.first_stage)
    network.split(recipe.trains, recipe.first_stage)
    network.body.to(memory_format=torch.channels_last)
    return network


def frames_of(
    samples: Sequence[Sample], classes: Sequence[str], recipe: SceneRecipe, frozen: nn.Sequential, track: Track
) -> Frames:
    preprocessing = recipe.preprocessing
    pictures = [preprocessing.picture(sample.read(preprocessing)) for sample in track(samples, "Reading frames")]
    labels = [classes.index(sample.label or "") for sample in samples]
    return Frames(pictures, labels, recipe.augmentations, frozen, mixed=recipe.mixed_precision)


def learn_labels(
    network: Classifier, recipe: SceneRecipe, dataset: Dataset, folder: Path, devices: int, track: Track
) -> History:
    def lesson() -> Supervised:
        classes = scene_classes(dataset)
        frozen, learning = network.split(recipe.trains, recipe.first_stage)
        parts = widened(dataset, recipe.pool), dataset.part("val")
        train, val = (frames_of(samples, classes, recipe, frozen, track) for samples in parts)
        if recipe.measure_batch_norm:
            _measure_batch_norm(network, dataset, recipe, track)
        examples = train.cached(recipe.views, recipe.seed, track)
        return Supervised(
            learning,
            Balanced(examples) if recipe.balance else examples,
            val.cached(1, recipe.seed, track),
            partial(functional.cross_entropy, label_smoothing=recipe.label_smoothing),
            len(classes),
            mixed=recipe.mixed_precision,
        )

    return fit(network, lesson, recipe.schedule, folder, seed=recipe.seed, devices=devices, track=track)


def _measure_batch_norm(network: Classifier, dataset: Dataset, recipe: SceneRecipe, track: Track) -> None:
    """A frozen network in training mode still follows its data's statistics. Measuring them once keeps it cacheable."""
    train = dataset.part("train")
    chosen = [train[index] for index in np.random.default_rng(recipe.seed).permutation(len(train))[:_BATCH_NORM_FRAMES]]
    frames = frames_of(chosen, scene_classes(dataset), recipe, nn.Sequential(), track)
    batches = np.array_split(np.arange(len(frames)), max(1, len(frames) // _BATCH_NORM_BATCH))
    network.to(device_name())
    with in_precision(mixed=recipe.mixed_precision):
        update_bn((on_device(frames.inputs(batch.tolist(), None), network) for batch in batches), network)


def learner(network: Classifier, settings: MetaSettings) -> tuple[Classifier, nn.Sequential, Method]:
    """A copy of the network, its frozen stages, and the method at work on the rest of it."""
    network = copy.deepcopy(network).eval()
    frozen, learning = network.split(settings.adapts, settings.first_stage)
    rate, steps, body_rate = settings.inner_rate, settings.inner_steps, settings.schedule.body_rate
    return network, frozen, METHODS[settings.method](learning, rate, steps, body_rate=body_rate)


def learn_episodes(
    method: Method,
    settings: MetaSettings,
    dataset: Dataset,
    frames: Callable[[], Frames | CachedFrames],
    folder: Path,
    seed: int,
    devices: int,
    track: Track,
) -> History:
    """`frames` gives the training part, through the frozen stages."""

    def lesson() -> MetaLesson:
        sampler = EpisodeSampler(dataset.part("train"), scene_classes(dataset), settings.shots, settings.queries)
        return MetaLesson(method, sampler, frames().inputs, settings.schedule.batch)

    if not method.meta_trained:
        return []
    history = fit(method.network, lesson, settings.schedule, folder, seed=seed, devices=devices, track=track)
    method.settle((frames().inputs([item], None).float() for item in range(len(frames()))), frames().labels)
    return history
