"""`marsight train`: a recipe goes to the package that trains its kind of model."""

import os
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from marsight.progress import Track, silent
from marsight.runtime.folder import check_free
from marsight.runtime.model import Model
from marsight.training.recipe import read_recipe
from marsight.training.workspace import check_workspace, note_data


@dataclass(frozen=True)
class Job:
    """The arguments of `train`, as each package's `pipeline.run` takes them."""

    recipe: str | os.PathLike[str]
    data: Path
    out: Path
    only: str | None
    resume: bool
    devices: int
    track: Track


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
    """Train by a bundled recipe's name or a YAML file, and write the model to the folder `out`.

    `only` picks one set of a data root. Checkpoints are kept in `out` + ".work"; with `resume`, a killed run goes on.
    """
    check_free(Path(out))
    job = Job(recipe, Path(data), Path(out).resolve(), only, resume, devices, track)
    check_workspace(job.out)
    pipeline = import_module(f"marsight.training.{read_recipe(recipe)['task']}.pipeline")
    model: Model = pipeline.run(job)
    model.save(job.out)
    note_data(job.out, job.data, only)
    return model
