"""From a labelled set to a scene classifier's model folder."""

import os
from functools import cache
from pathlib import Path

from marsight.datasets.scene_sets import open_scene_set, scene_classes
from marsight.progress import Track, silent
from marsight.runtime.folder import check_free
from marsight.runtime.model import Model
from marsight.training.scenes.frames import CachedFrames, Frames
from marsight.training.scenes.learning import build, frames_of, learn_episodes, learn_labels, learner
from marsight.training.scenes.packing import Encoder
from marsight.training.scenes.recipe import SceneRecipe
from marsight.training.workspace import open_workspace


def train(
    recipe: str | os.PathLike[str],
    data: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    only: str | None = None,
    resume: bool = False,
    devices: int = 1,
    track: Track = silent,
) -> Model:
    settings, folder = SceneRecipe.load(recipe), Path(out).resolve()
    check_free(folder)
    dataset = open_scene_set(Path(data), only)
    network = build(settings, dataset, devices)
    work = open_workspace(folder, settings, dataset.samples, resume=resume)
    history = learn_labels(network, settings, dataset, work / "labels", devices, track)
    if settings.meta:
        network, frozen, method = learner(network, settings.meta)

        @cache
        def frames() -> Frames | CachedFrames:
            plain = frames_of(dataset.part("train"), scene_classes(dataset), settings, frozen, track)
            return plain.cached(settings.views, settings.seed, track)

        learn_episodes(method, settings.meta, dataset, frames, work / "episodes", settings.seed, devices, track)
    parts, _ = Encoder.export(network, settings, dataset, track).with_head(folder.name, network, settings, len(history))
    model = Model(parts)
    model.save(folder)
    return model
