"""Backbones from timm."""

import logging
from typing import Any

import timm

from marsight.errors import ModelError

# timm warns of the classifier weights that a backbone leaves unused.
logging.getLogger("timm").setLevel(logging.ERROR)


def create_backbone(name: str, *, pretrained: bool = True, **options: Any) -> Any:
    """Pretrained weights are downloaded from huggingface.co on first use."""
    if not timm.is_model(name):
        raise ModelError(f'timm has no network called "{name}"')
    try:
        return timm.create_model(name, pretrained=pretrained, **options)
    except (OSError, RuntimeError) as error:
        raise ModelError(f'the weights of "{name}" could not be fetched from huggingface.co: {error}') from error
