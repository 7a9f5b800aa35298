"""A new scene head on an existing model's encoder."""

from marsight.training.head.pipeline import train

__all__ = ["train"]
