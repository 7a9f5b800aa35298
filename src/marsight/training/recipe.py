"""Training recipes: YAML files, bundled or the user's own."""

from pathlib import Path
from typing import Annotated

import yaml
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from marsight.errors import ModelError
from marsight.settings import Settings

RECIPES = Path(__file__).parent / "recipes"
Side = Annotated[int, Field(ge=96, le=1024, multiple_of=32)]


class LossWeights(Settings):
    terrain: NonNegativeFloat
    overlap: NonNegativeFloat
    is_terrain: NonNegativeFloat
    tracks: NonNegativeFloat
    scene: NonNegativeFloat
    frame_distillation: NonNegativeFloat
    patch_distillation: NonNegativeFloat


class Recipe(Settings):
    """The keys are explained in recipes/onboard.yaml."""

    backbone: str
    pretrained: bool
    teacher: str | None
    width: PositiveInt
    embedding: Annotated[int, Field(ge=2)]
    sides: Annotated[tuple[Side, ...], Field(min_length=1)]
    steps: PositiveInt
    batch: Annotated[int, Field(ge=2)]
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat
    losses: LossWeights
    checkpoint_every: PositiveInt
    max_missed: Annotated[float, Field(ge=0, le=1)]
    max_int8_loss: NonNegativeFloat
    seed: NonNegativeInt


def load_recipe(recipe: str | Path) -> Recipe:
    """A bundled recipe by name, or a YAML file. What a file leaves out is as in `onboard`."""
    bundled = {path.stem: path for path in RECIPES.glob("*.yaml")}
    path = bundled.get(str(recipe), Path(recipe))
    if not path.is_file():
        raise ModelError(f'"{recipe}" is neither a bundled recipe ({", ".join(sorted(bundled))}) nor a file')
    try:
        defaults, values = (yaml.safe_load(file.read_bytes()) or {} for file in (bundled["onboard"], path))
    except yaml.YAMLError as error:
        raise ModelError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(values, dict):
        raise ModelError(f"{path} must hold lines of the form key: value")
    if isinstance(values.get("losses"), dict):
        values["losses"] = defaults["losses"] | values["losses"]
    return Recipe.checked(defaults | values, str(path))
