"""The SE-ResNet-MTL paper's scene classifiers."""

from marsight.training.scenes.pipeline import train

__all__ = ["train"]
