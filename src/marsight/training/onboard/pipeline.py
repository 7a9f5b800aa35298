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
from marsight.networks.onboard import Deployed, OnboardNetwork
from marsight.progress import Track, silent
from marsight.runtime.area import Limits
from marsight.runtime.folder import ModelParts, check_free, write_parts
from marsight.runtime.model import Model
from marsight.runtime.preprocessing import Preprocessing
from marsight.training.card import versions, with_card
from marsight.training.export import to_int8, to_onnx, with_rounded_weights
from marsight.training.onboard.batches import Batches
from marsight.training.onboard.corpus import Corpus, gather, load_examples
from marsight.training.onboard.fitting import fit
from marsight.training.onboard.recipe import OnboardRecipe
from marsight.training.onboard.teacher import teacher_targets
from marsight.training.onboard.thresholds import choose_terrain_settings
from marsight.training.scene_head import fit_scene_head
from marsight.training.workspace import open_workspace
from marsight.vocabulary import SCENES

_PATCH_COMPONENTS = 64
_CALIBRATION_PICTURES = 128
_BATCH_NORM_STEPS = 200


class Comparison(NamedTuple):
    float32: Evaluation
    int8: Evaluation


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
    """Train by a bundled recipe's name or a YAML file, and write the int8 model to the folder `out`.

    Checkpoints, the losses and the float model are kept in `out` + ".work". With `resume`, a killed run goes on.
    """
    settings, folder = OnboardRecipe.load(recipe), Path(out).resolve()
    if only or devices > 1:
        raise ModelError("the onboard recipe trains on a whole data root and one device; leave out --set and --devices")
    check_free(folder)
    corpus = gather(Path(data))
    work = open_workspace(folder, settings, corpus.train, resume=resume)

    examples = load_examples(corpus.train, settings.sides[-1], track)
    pictures = [example.grey for example in examples]
    targets = None
    if settings.teacher:
        targets = teacher_targets(settings.teacher, pictures, _PATCH_COMPONENTS, _cache(), track)
    batches = Batches(examples, targets, settings)
    network = fit(batches, targets, settings, work / "last.ckpt", track)
    last_steps = track(range(settings.steps)[-_BATCH_NORM_STEPS:], "Quantizing")
    rounded = export(with_rounded_weights(network, (batches.at(step).image for step in last_steps)))
    graph = export(network)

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
    shutil.rmtree(work / "float", ignore_errors=True)
    write_parts(_with_card(float32, comparisons), work / "float")
    _refuse_costly_quantization(comparisons, settings.max_int8_loss, work / "float")
    model = Model(_with_card(int8, comparisons))
    model.save(folder)
    return model


def export(network: OnboardNetwork) -> bytes:
    return to_onnx(Deployed(network), (1, 256, 320), ["embedding", "terrain"], any_size=True)


def _with_card(parts: ModelParts, comparisons: Mapping[tuple[str, str], Comparison]) -> ModelParts:
    return with_card(parts, "onboard", {key: comparison._asdict() for key, comparison in comparisons.items()})


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "marsight"


def _with_heads(bare: ModelParts, corpus: Corpus, recipe: OnboardRecipe, track: Track) -> ModelParts:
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
            "versions": versions(),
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
    comparisons: Mapping[tuple[str, str], Comparison], most: float, float_model: Path
) -> None:
    for (name, split), comparison in comparisons.items():
        before, after = _headline(comparison.float32), _headline(comparison.int8)
        for figure in before if split == "val" else ():
            if before[figure] - after[figure] > most:
                raise ModelError(
                    f"int8 takes {name}'s {figure} from {before[figure]:.3f} to {after[figure]:.3f}, more than "
                    f"max_int8_loss ({most}). Use the float model in {float_model}, or raise the limit and resume"
                )
