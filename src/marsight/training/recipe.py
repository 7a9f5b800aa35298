"""Training recipes: YAML files, bundled or the user's own."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import yaml
from pydantic import Field

from marsight.errors import ModelError
from marsight.files import read_within
from marsight.settings import Settings

RECIPES = {path.stem: path for path in sorted((Path(__file__).parent / "recipes").glob("*.yaml"))}
_FIRST_OF_TASK = {"onboard": "onboard", "scenes": "resnet50", "areas": "hybrid", "head": "onboard-msl"}
Side = Annotated[int, Field(ge=64, le=1024, multiple_of=32)]


class Recipe(Settings):
    task: ClassVar[str]
    """The kind of model that it makes. A recipe has the task of the bundled one that it extends."""
    free_keys: ClassVar[set[str]] = set()
    """These do not shape the weights, so a resumed run may change them."""

    @classmethod
    def load(cls, recipe: str | os.PathLike[str], *changes: Mapping[str, Any]) -> Self:
        values = read_recipe(recipe)
        for change in changes:
            values = merged(values, change)
        if (task := values.pop("task")) != cls.task:
            raise ModelError(f'{recipe} is a recipe for "{task}", not for "{cls.task}"; see its "extends" key')
        return cls.checked(values, f"{recipe} (which extends onboard)" if cls.task == "onboard" else str(recipe))


def read_recipe(recipe: str | os.PathLike[str]) -> dict[str, Any]:
    """A bundled recipe by name, or a YAML file. What a file leaves out is as in the bundled recipe that it `extends`,
    by default `onboard`."""
    path = RECIPES.get(os.fspath(recipe), Path(recipe))
    if not path.is_file():
        raise ModelError(f'"{recipe}" is neither a bundled recipe ({", ".join(RECIPES)}) nor a file')
    try:
        values = yaml.safe_load(read_within(path, 1, ModelError)) or {}
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise ModelError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(values, dict):
        raise ModelError(f"{path} must hold lines of the form key: value")
    for key in ("task", "extends"):
        if not isinstance(values.get(key, ""), str):
            raise ModelError(f'{path}: "{key}" must be one name')
    task = values.get("task", "onboard")  # a user's file has one if it is a copy of a bundled recipe
    if "task" in values and path in RECIPES.values():
        return values
    base = values.pop("extends", _FIRST_OF_TASK.get(task, task))
    if base not in RECIPES:
        raise ModelError(f'{path} extends "{base}", which is not one of {", ".join(RECIPES)}')
    inherited = read_recipe(base)
    if values.get("task", inherited["task"]) != inherited["task"]:
        raise ModelError(f'{path} extends "{base}", whose task is not "{task}"; remove its "task" key')
    return merged(inherited, values)


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    return dict(base) | {
        key: merged(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in changes.items()
    }
