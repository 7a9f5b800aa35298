"""`marsight train`: a recipe goes to the package that trains its kind of model."""

import os
from importlib import import_module
from pathlib import Path

from marsight.progress import Track, silent
from marsight.runtime.model import Model
from marsight.training.recipe import read_recipe
from marsight.training.workspace import note_data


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
    package = import_module(f"marsight.training.{read_recipe(recipe)['task']}")
    model: Model = package.train(recipe, data, out, only=only, resume=resume, devices=devices, track=track)
    note_data(Path(out).resolve(), Path(data), only)
    return model
