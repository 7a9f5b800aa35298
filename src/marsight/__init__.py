"""What a Mars rover image shows, what the ground is made of, and whether to drive on.

for result in marsight.load().analyze("images/"):
    print(result.path, result.scene, result.action)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from marsight.errors import ArchiveError, DataError, MarsightError, ModelError, ProductError

if TYPE_CHECKING:
    from marsight.archive import index, open_archive
    from marsight.evaluation import evaluate, evaluate_few_shot
    from marsight.experiments import reproduce
    from marsight.products import read_frame
    from marsight.report.folder import write_results
    from marsight.runtime.model import Model, load
    from marsight.runtime.result import Result
    from marsight.training.compression import export
    from marsight.training.tasks import train

__all__ = [
    "ArchiveError",
    "DataError",
    "MarsightError",
    "Model",
    "ModelError",
    "ProductError",
    "Result",
    "evaluate",
    "evaluate_few_shot",
    "export",
    "index",
    "load",
    "open_archive",
    "read_frame",
    "reproduce",
    "train",
    "write_results",
]

# Imported on first use, so that a command pays only for what it runs.
_HOMES = {
    "Model": "runtime.model",
    "Result": "runtime.result",
    "evaluate": "evaluation",
    "evaluate_few_shot": "evaluation",
    "export": "training.compression",
    "index": "archive",
    "load": "runtime.model",
    "open_archive": "archive",
    "read_frame": "products",
    "reproduce": "experiments",
    "train": "training.tasks",
    "write_results": "report.folder",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'marsight' has no attribute {name!r}")
    return getattr(import_module(f"marsight.{_HOMES[name]}"), name)
