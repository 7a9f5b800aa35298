"""`marsight train`: from a data root to an int8 model folder."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from marsight.errors import ModelError
from marsight.evaluation import Evaluation, evaluate_set
from marsight.evaluation.embeddings import labelled_embeddings
from marsight.evaluation.robustness import evaluate_degraded
from marsight.progress import Track
from marsight.runtime.area import Limits
from marsight.runtime.folder import ModelParts, write_parts
from marsight.runtime.model import Model
from marsight.runtime.preprocessing import Preprocessing
from marsight.training.card import versions, with_card
from marsight.training.compression import losses
from marsight.training.onboard.batches import Batches
from marsight.training.onboard.corpus import Corpus, gather
from marsight.training.onboard.examples import load_examples
from marsight.training.onboard.fitting import fit
from marsight.training.onboard.packing import to_graphs
from marsight.training.onboard.recipe import OnboardRecipe
from marsight.training.onboard.teacher import teacher_targets
from marsight.training.onboard.thresholds import choose_panorama_offsets, choose_terrain_settings
from marsight.training.scene_head import fit_scene_head
from marsight.training.tasks import Job
from marsight.training.workspace import open_workspace
from marsight.vocabulary import SCENES

_PATCH_COMPONENTS = 64
_BATCH_NORM_STEPS = 200


class Comparison(NamedTuple):
    float32: Evaluation
    int8: Evaluation


def run(job: Job) -> Model:
    settings, folder, track = OnboardRecipe.load(job.recipe), job.out, job.track
    if job.only or job.devices > 1:
        raise ModelError("the onboard recipe trains on a whole data root and one device; leave out --set and --devices")
    corpus = gather(job.data)
    work = open_workspace(folder, settings, corpus.train, resume=job.resume)

    examples = load_examples(corpus, settings.sides[-1], track)
    pictures = [example.grey for example in examples]
    targets = None
    if settings.teacher:
        targets = teacher_targets(settings.teacher, pictures, _PATCH_COMPONENTS, _cache(), track)
    batches = Batches(examples, targets, settings)
    network = fit(batches, targets, settings, work / "last.ckpt", track)
    last_steps = track(range(settings.all_steps)[-_BATCH_NORM_STEPS:], "Quantizing")
    graph, small = to_graphs(network, settings, pictures, (batches.at(step).image for step in last_steps), track)

    preprocessing = Preprocessing(side=settings.sides[-1], panorama_side=settings.panorama_side)
    int8 = _with_heads(ModelParts(folder.name, small, preprocessing, None, None, None), corpus, settings, track)
    # The same heads on both graphs, so that the comparison shows the cost of quantizing and nothing else.
    float32 = replace(int8, graph=graph, provenance=int8.provenance | {"precision": "float32"})
    comparisons = {
        (dataset.name, split): Comparison(*(evaluate_set(dataset, Model(p), split, track) for p in (float32, int8)))
        for dataset in (corpus.terrain, corpus.scenes)
        for split in dataset.splits
        if split != "train"
    }
    shutil.rmtree(work / "float", ignore_errors=True)
    write_parts(_with_card(float32, comparisons), work / "float")
    _refuse_costly_quantization(comparisons, settings.max_int8_loss, work / "float")
    degraded = {
        (dataset.name, split): evaluate_degraded(dataset, Model(int8), split, track)
        for dataset, split in [
            (corpus.terrain, "val"),
            *((d, d.held_out_split) for d in (corpus.terrain, corpus.scenes)),
        ]
    }
    return Model(_with_card(int8, comparisons, degraded=degraded))


def _with_card(parts: ModelParts, comparisons: Mapping[tuple[str, str], Comparison], **more: object) -> ModelParts:
    return with_card(parts, "onboard", {key: columns._asdict() for key, columns in comparisons.items()}, **more)


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "marsight"


def _with_heads(bare: ModelParts, corpus: Corpus, recipe: OnboardRecipe, track: Track) -> ModelParts:
    model, limits = Model(bare), Limits()
    labelled = [sample for sample in corpus.train if sample.label in SCENES]
    seen, val = (labelled_embeddings(model, part, SCENES, track) for part in (labelled, corpus.scenes.part("val")))
    # The trained entries are a minor part of the embedding, and the last alone carries the evidence of tracks.
    gains = np.ones((4, recipe.embedding))
    gains[:, -recipe.learned_embedding :] = [[3], [3], [10], [10]]
    gains[::2, -1] *= 4
    terrain = choose_terrain_settings(model, corpus.terrain.part("val"), limits, recipe.max_missed, track)
    if corpus.val_outlines:
        terrain = terrain.model_copy(update={"panorama_offsets": choose_panorama_offsets(model, corpus.val_outlines)})
    return replace(
        bare,
        scene=fit_scene_head(SCENES, seen, val, even=True, gains=list(gains)),
        terrain=terrain,
        area=limits,
        provenance={
            "precision": "int8",
            "recipe": recipe.model_dump(mode="json"),
            "data": {
                "terrain_set": corpus.terrain.name,
                "scene_set": corpus.scenes.name,
                "frames": len(corpus.train),
                "with_mask": sum(sample.mask is not None for sample in corpus.train),
                "with_outlines": sum(sample.exposure in corpus.outlines for sample in corpus.train),
                "with_topic": sum(sample.exposure in corpus.topics for sample in corpus.train),
                "with_scene": len(labelled),
            },
            "versions": versions(),
        },
    )


def _refuse_costly_quantization(
    comparisons: Mapping[tuple[str, str], Comparison], most: float, float_model: Path
) -> None:
    for (name, split), comparison in comparisons.items():
        if split == "val" and (faults := losses(*comparison, most)):
            raise ModelError(
                f"under int8, {name}'s {faults[0]}, which max_int8_loss ({most}) does not allow. "
                f"Use the float model in {float_model}, or raise the limit and resume"
            )
