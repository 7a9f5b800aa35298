"""The DeepLabV3+/EfficientNet paper's three operations, for a rover's own loop."""

import itertools
import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from marsight.arrays import Samples
from marsight.errors import MarsightError
from marsight.files import staged
from marsight.products import read_frame
from marsight.products.discovery import label_beside
from marsight.report.pictures import mask_png
from marsight.runtime.result import Result
from marsight.vocabulary import Action

Drive = Literal["go", "slow", "avoid"]
"""Drive on at full speed, drive on slowly, or stop and keep off this ground."""


@dataclass(frozen=True)
class Decision:
    action: Action
    drive: Drive
    launch: bool
    """Whether the aerial vehicle flies. That flight has been counted."""
    reason: str
    saved: Path | None
    """The folder that holds the image and its result, if the policy saves reports."""


def drive_for(result: Result) -> Drive:
    """A frame that could not be judged is avoided, like a dangerous one."""
    return "go" if result.area == "safe" else "slow" if result.area == "report" else "avoid"


class Policy:
    """Turns results into decisions, and counts the flights. `flight_range` is in the caller's unit of distance."""

    def __init__(
        self, *, flights: int = 3, flight_range: float = 24, reports: str | os.PathLike[str] | None = None
    ) -> None:
        if not (flights >= 0 and flight_range > 0):
            raise MarsightError("flights must be 0 or more, and flight_range above 0")
        self.flights_left, self.flight_range = flights, flight_range
        self._reports = None if reports is None else Path(reports)
        self._numbers = itertools.count(1)

    def decide(self, result: Result, image: Samples | Image.Image | None = None, *, distance: float = 0) -> Decision:
        """`image` is needed only to save a frame that came from no file. `distance` is how far off the ground is."""
        if result.action is None:
            raise MarsightError("this result has no verdict; use a model that judges the area, such as onboard")
        reason, launch = result.reason or "", False
        if result.action == "send":
            launch = self.flights_left > 0 and 2 * distance <= self.flight_range
            if not launch:
                reason += " It is out of the aerial vehicle's range." if self.flights_left else " No flight is left."
        saved = self._save(result, image, self._reports) if self._reports and result.action != "pass" else None
        self.flights_left -= launch
        return Decision(result.action, drive_for(result), launch, reason, saved)

    def _save(self, result: Result, image: Samples | Image.Image | None, reports: Path) -> Path:
        if result.path is None and image is None:
            raise MarsightError("this frame came from no file, so pass it as `image` to have it saved")
        folder = next(path for number in self._numbers if not (path := reports / f"{number:05d}").exists())
        with staged(folder) as partial:
            partial.mkdir()
            if result.path and os.path.isfile(result.path):
                for file in filter(None, (Path(result.path), label_beside(Path(result.path)))):
                    shutil.copy(file, partial)
            elif image is not None and result.error is None:
                Image.fromarray(np.asarray(read_frame(image).pixels)).save(partial / "image.png")
            mask = None if result.mask is None else "result-mask.png"
            if mask and result.mask is not None:
                (partial / mask).write_bytes(mask_png(result.mask))
            (partial / "result.json").write_text(json.dumps(result.to_dict(mask), indent=2))
        return folder
