"""`marsight train`: from a data root to an int8 model folder."""

import os
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np

from marsight.errors import ModelError
from marsight.evaluation import Evaluation, evaluate_set
from marsight.progress import Track, silent
from marsight.runtime.area import Limits
from marsight.runtime.folder import ModelParts, Preprocessing, check_free
from marsight.runtime.model import Model
from marsight.training.batches import Batches
from marsight.training.card import Comparison, write_card
from marsight.training.corpus import Corpus, gather, load_examples
from marsight.training.export import to_int8, to_onnx, with_rounded_weights
from marsight.training.fitting import fit
from marsight.training.recipe import Recipe, load_recipe
from marsight.training.scene_head import fit_scene_head
from marsight.training.teacher import teacher_targets
from marsight.training.thresholds import choose_terrain_settings
from marsight.training.workspace import Workspace
from marsight.vocabulary import SCENES

_PATCH_COMPONENTS = 64
_CALIBRATION_PICTURES = 128
_BATCH_NORM_STEPS = 200


def train(
    recipe: str | os.PathLike[str],
    data: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    resume: bool = False,
    track: Track = silent,
) -> Model:
    """Train by a bundled recipe's name or a YAML file, and write the int8 model to the folder `out`.

    Checkpoints, the losses and the float model are kept in `out` + ".work". With `resume`, a killed run goes on.
    """
    settings, folder = load_recipe(os.fspath(recipe)), Path(out).resolve()
    check_free(folder)
    corpus = gather(Path(data))
    work = Workspace.open(folder, settings, corpus, resume=resume)

    examples = load_examples(corpus.train, settings.sides[-1], track)
    pictures = [example.grey for example in examples]
    targets = None
    if settings.teacher:
        targets = teacher_targets(settings.teacher, pictures, _PATCH_COMPONENTS, _cache(), track)
    batches = Batches(examples, targets, settings)
    network = fit(batches, targets, settings, work.checkpoint, track)
    last_steps = track(range(settings.steps)[-_BATCH_NORM_STEPS:], "Quantizing")
    rounded = to_onnx(with_rounded_weights(network, (batches.at(step).image for step in last_steps)))
    graph = to_onnx(network)

    chosen = np.random.default_rng(settings.seed).permutation(len(pictures))[:_CALIBRATION_PICTURES]
    bare = ModelParts(folder.name, graph, Preprocessing(side=settings.sides[-1]), None, None, None)
    int8 = _with_heads(replace(bare, graph=to_int8(rounded, [pictures[i] for i in chosen])), corpus, settings, track)
    # The same heads on both graphs, so that the comparison shows the cost of quantizing and nothing else.
    float32 = replace(int8, graph=graph, provenance=int8.provenance | {"precision": "float32"})
    comparisons = {
        (dataset.name, split): Comparison(*(evaluate_set(dataset, Model(p), split, track) for p in (float32, int8)))
        for dataset in (corpus.terrain, corpus.scenes)
        for split in dataset.splits
        if split != "train"
    }
    work.keep_float_model(replace(float32, card=write_card(float32, comparisons)))
    _refuse_costly_quantization(comparisons, settings.max_int8_loss, work)
    model = Model(replace(int8, card=write_card(int8, comparisons)))
    model.save(folder)
    return model


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "marsight"


def _with_heads(bare: ModelParts, corpus: Corpus, recipe: Recipe, track: Track) -> ModelParts:
    model, limits = Model(bare), Limits()
    labelled = [sample for sample in corpus.train if sample.label in SCENES]
    return replace(
        bare,
        scene=fit_scene_head(model, SCENES, labelled, corpus.scenes.part("val"), track),
        terrain=choose_terrain_settings(model, corpus.terrain.part("val"), limits, recipe.max_missed, track),
        area=limits,
        provenance={
            "precision": "int8",
            "recipe": recipe.model_dump(mode="json"),
            "data": {
                "terrain_set": corpus.terrain.name,
                "scene_set": corpus.scenes.name,
                "frames": len(corpus.train),
                "with_mask": sum(sample.mask is not None for sample in corpus.train),
                "with_scene": len(labelled),
            },
            "versions": {name: version(name) for name in ("marsight", "torch", "timm", "onnxruntime")},
        },
    )


def _headline(evaluation: Evaluation) -> dict[str, float]:
    figures = {
        "mIoU": evaluation.terrain and evaluation.terrain.miou,
        "area accuracy": evaluation.area and evaluation.area.accuracy,
        "scene accuracy": evaluation.scene and evaluation.scene.accuracy,
    }
    return {name: value for name, value in figures.items() if isinstance(value, float)}


def _refuse_costly_quantization(
    comparisons: Mapping[tuple[str, str], Comparison], most: float, work: Workspace
) -> None:
    for (name, split), comparison in comparisons.items():
        before, after = _headline(comparison.float32), _headline(comparison.int8)
        for figure in before if split == "val" else ():
            if before[figure] - after[figure] > most:
                raise ModelError(
                    f"int8 takes {name}'s {figure} from {before[figure]:.3f} to {after[figure]:.3f}, more than "
                    f"max_int8_loss ({most}). Use the float model in {work.float_model}, or raise the limit and resume"
                )
