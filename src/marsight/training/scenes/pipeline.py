"""From a labelled set to a scene classifier's model folder."""

from functools import cache

from marsight.datasets.scene_sets import open_scene_set, scene_classes
from marsight.runtime.model import Model
from marsight.training.scenes.frames import CachedFrames, Frames
from marsight.training.scenes.learning import build, frames_of, learn_episodes, learn_labels, learner
from marsight.training.scenes.packing import Encoder
from marsight.training.scenes.recipe import SceneRecipe
from marsight.training.tasks import Job
from marsight.training.workspace import open_workspace


def run(job: Job) -> Model:
    settings, folder, track = SceneRecipe.load(job.recipe), job.out, job.track
    dataset = open_scene_set(job.data, job.only)
    network = build(settings, dataset, job.devices)
    work = open_workspace(folder, settings, dataset.samples, resume=job.resume)
    history = learn_labels(network, settings, dataset, work / "labels", job.devices, track)
    if settings.meta:
        network, frozen, method = learner(network, settings.meta)

        @cache
        def frames() -> Frames | CachedFrames:
            plain = frames_of(dataset.part("train"), scene_classes(dataset), settings, frozen, track)
            return plain.cached(settings.views, settings.seed, track)

        learn_episodes(method, settings.meta, dataset, frames, work / "episodes", settings.seed, job.devices, track)
    parts, _ = Encoder.export(network, settings, dataset, track).with_head(folder.name, network, settings, len(history))
    return Model(parts)
