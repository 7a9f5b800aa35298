"""An experiment's folder. Each stage's figures are kept as it ends, so a killed run does none twice."""

import json
import os
import shutil
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from marsight.errors import MarsightError
from marsight.files import staged
from marsight.progress import Item, Track
from marsight.runtime.folder import ModelParts, write_parts
from marsight.training.workspace import claim

Budget = Literal["quick", "cpu", "paper"]
Record = dict[str, Any]
"""A stage's figures, as JSON holds them."""


@dataclass(frozen=True)
class Stages:
    out: Path
    devices: int
    progress: Track

    @classmethod
    def open(cls, out: Path, run: Mapping[str, Any], devices: int, track: Track) -> Self:
        stages = cls(out, devices, track)
        begun = any((out / "work").glob("run.json"))
        if not begun and any(path.name != "work" for path in out.glob("*")):
            raise MarsightError(f"{out} holds other files; choose an empty or new folder for --out")
        claim(out / "work", run, begun=begun)
        return stages

    def once(self, name: str, measure: Callable[[], Record]) -> Record:
        file = self.out / "work" / "stages" / f"{name}.json"
        if not file.exists():
            start = time.monotonic()
            record = measure() | {"seconds": round(time.monotonic() - start, 1)}
            with staged(file) as partial:
                partial.write_text(json.dumps(record))
        return dict(json.loads(file.read_text()))

    def track(self, name: str) -> Track:
        def named(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
            return self.progress(items, f"{name}: {description}", total)

        return named if self.devices == 1 else self.progress  # other processes cannot be handed a local function

    def scratch(self, name: str) -> Path:
        """For checkpoints and cached features, which are removed when the last stage has ended."""
        return self.out / "work" / "scratch" / name

    def clear_scratch(self) -> None:
        shutil.rmtree(self.scratch(""), ignore_errors=True)

    def model(self, name: str) -> Path:
        return self.out / "models" / name

    def keep_model(self, parts: ModelParts, same_graph_as: str | None = None) -> None:
        folder = self.model(parts.name)
        shutil.rmtree(folder, ignore_errors=True)  # left by a run that was killed before the stage's end
        write_parts(parts, folder)
        if same_graph_as:
            with suppress(OSError), staged(folder / "network.onnx") as link:  # saves 100 MB, where links exist
                os.link(self.model(same_graph_as) / "network.onnx", link)

    def minutes(self) -> float:
        files = (self.out / "work" / "stages").glob("[!.]*.json")
        return round(sum(float(json.loads(file.read_text())["seconds"]) for file in files) / 60, 1)
