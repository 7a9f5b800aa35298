"""The recipe of a linear head."""

from pydantic import NonNegativeInt, PositiveInt

from marsight.training.recipe import Recipe

DINOV2 = "DINOv2-S"


class HeadRecipe(Recipe):
    """The keys are explained in recipes/onboard-msl.yaml."""

    task = "head"

    model: str
    most_a_class: PositiveInt
    least_a_class: NonNegativeInt
    even: bool
