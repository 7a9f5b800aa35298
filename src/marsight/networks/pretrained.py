"""Backbones from timm."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import timm

from marsight.errors import ModelError

RESNET50 = "resnet50.tv_in1k"
"""torchvision's first weights, which papers mean when they name no others."""

# timm warns of the classifier weights that a backbone leaves unused.
logging.getLogger("timm").setLevel(logging.ERROR)


@contextmanager
def fetching(name: str, host: str) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as error:
        raise ModelError(f'the weights of "{name}" could not be fetched from {host}: {error}') from error


def create_backbone(name: str, *, pretrained: bool = True, **options: Any) -> Any:
    """Pretrained weights are downloaded from huggingface.co on first use."""
    if not timm.is_model(name):
        raise ModelError(f'timm has no network called "{name}"')
    with fetching(name, "huggingface.co"):
        return timm.create_model(name, pretrained=pretrained, **options)
