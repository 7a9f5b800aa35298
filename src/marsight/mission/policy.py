"""The DeepLabV3+/EfficientNet paper's three operations, for a rover's own loop."""

import itertools
import json
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from PIL import Image

from marsight.arrays import Samples
from marsight.errors import MarsightError
from marsight.files import staged
from marsight.products import read_frame
from marsight.products.discovery import product_files
from marsight.report.masks import mask_png
from marsight.runtime.result import Result
from marsight.vocabulary import Action

Drive = Literal["go", "slow", "avoid"]
"""Drive on at full speed, drive on slowly, or stop and keep off this ground."""
_RESULT, _MASK = "result.json", "result-mask.png"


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
        if not (flights >= 0 and flights % 1 == 0 and flight_range > 0):
            raise MarsightError("flights must be a whole number of 0 or more, and flight_range above 0")
        self.flights_left, self.flight_range = flights, flight_range
        self._reports = None if reports is None else Path(reports)
        if self._reports:
            self._reports.mkdir(parents=True, exist_ok=True)  # so that a bad place fails now, and not on the drive
        self._numbers = itertools.count(1)

    def decide(self, result: Result, *, image: Samples | Image.Image | None = None, distance: float = 0) -> Decision:
        """`image` is saved in place of the result's file. `distance` is how far off the ground is."""
        if not distance >= 0:
            raise MarsightError(f"the distance must be 0 or more, not {distance}")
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
        on_disk = result.path is not None and os.path.isfile(result.path)
        if image is None and not on_disk and result.error is None:
            raise MarsightError(
                f"there is no file {result.path or 'for this frame'} to save; pass the frame as `image`"
            )
        folder = next(path for number in self._numbers if not (path := reports / f"{number:05d}").exists())
        with staged(folder) as partial:
            partial.mkdir()
            if image is not None and result.error is None:
                Image.fromarray(read_frame(image).pixels).save(partial / "image.png")
            elif on_disk:
                for file in product_files(Path(str(result.path))):
                    shutil.copyfile(file, partial / file.name)
            if result.mask is not None:
                (partial / _MASK).write_bytes(mask_png(result.mask, (len(result.mask), result.mask.shape[1])))
            record = result.to_dict(None if result.mask is None else _MASK)
            record["files"] = sorted(path.name for path in partial.iterdir())
            (partial / _RESULT).write_text(json.dumps(record, indent=2))
        return folder


def saved_files(reports: Path) -> list[Path]:
    """What a policy saved there, and nothing that was added since."""
    files = []
    for record in sorted(reports.glob(f"[0-9]*/{_RESULT}")):
        with suppress(OSError, ValueError, KeyError, TypeError):
            files += [record.parent / Path(name).name for name in [*json.loads(record.read_bytes())["files"], _RESULT]]
    return files
