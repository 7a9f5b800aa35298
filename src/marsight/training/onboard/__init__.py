"""The bundled model's training: one small network for scene and terrain, distilled and quantized."""

from marsight.training.tasks import train

__all__ = ["train"]
