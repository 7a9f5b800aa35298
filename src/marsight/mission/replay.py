"""A traverse's folder: the log of decisions, and a page that replays them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from marsight.errors import ProductError
from marsight.files import staged
from marsight.mission.policy import saved_files
from marsight.mission.rover import Step
from marsight.mission.world import Course, World
from marsight.products import read_frame
from marsight.report.ownership import OwnFiles
from marsight.report.pictures import picture_of
from marsight.report.templating import template
from marsight.runtime.result import Result

_LOG, _PAGE, _SIDE = "decisions.jsonl", "replay.html", 160
DRIVE_FILES = OwnFiles("reports", (_LOG, _PAGE), saved_files)


def write_replay(out: Path, steps: Sequence[Step], world: World, course: Course, summary: Mapping[str, Any]) -> None:
    log = [_entry(step, world, out) for step in steps]
    with staged(out / _LOG) as partial:
        partial.write_text("".join(f"{json.dumps(entry)}\n" for entry in log))
    seen = {str(result.path): result for step in steps for result in step.seen.values()}
    data = {
        "size": course.size,
        "start": course.start,
        "goal": course.goal,
        "log": log,
        "hazards": [cell for cell, area in world.truth.items() if area == "dangerous"],
        "frames": {path: {"reason": result.reason, "picture": _picture(result)} for path, result in seen.items()},
    }
    with staged(out / _PAGE) as partial:
        page = template("marsight.mission", _PAGE).render(summary=summary, data=data)
        partial.write_text(page, "utf-8", "backslashreplace")


def _entry(step: Step, world: World, out: Path) -> dict[str, Any]:
    """What the rover knew and did. It holds no truth."""
    saved, frame = step.decision.saved, world.frames.get(step.ahead)
    return {
        "rover": step.rover,
        "ahead": step.ahead,
        "frame": frame and str(frame),
        **asdict(step.decision),
        "saved": saved and saved.relative_to(out).as_posix(),
        "seen": [{"cell": cell, "area": result.area, "frame": result.path} for cell, result in step.seen.items()],
        "flight": step.flight,
        "route": step.route,
    }


def _picture(result: Result) -> str | None:
    try:
        return picture_of(read_frame(str(result.path), min_side=_SIDE), _SIDE)
    except ProductError:
        return None
