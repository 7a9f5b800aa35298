"""The papers' tables and figures, measured again."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any, get_args

from marsight.errors import MarsightError
from marsight.experiments.stages import Budget
from marsight.progress import Track, silent

EXPERIMENTS = ("scenes", "areas")


def reproduce(
    experiment: str,
    data: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    budget: str = "quick",
    devices: int = 1,
    track: Track = silent,
) -> dict[str, Any]:
    """Train and score a paper's models, write `results.json` and `report.html` in `out`, and return the former.

    Run again with the same `out`, it goes on from where it stopped.
    """
    for kind, value, known in (("experiment", experiment, EXPERIMENTS), ("budget", budget, get_args(Budget))):
        if value not in known:
            raise MarsightError(f'there is no {kind} "{value}"; choose from {", ".join(known)}')
    run = import_module(f"marsight.experiments.{experiment}").run
    return dict(run(Path(data), Path(os.path.realpath(out)), budget, devices, track))
