"""The DeepLabV3+/EfficientNet paper's segmenters and area classifiers."""

from marsight.training.areas.pipeline import train

__all__ = ["train"]
