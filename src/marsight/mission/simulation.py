"""One traverse, and its score."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from marsight.datasets.mask_sets import open_mask_set
from marsight.errors import MarsightError, ModelError
from marsight.mission.policy import Policy, saved_files
from marsight.mission.replay import DRIVE_FILES, write_replay
from marsight.mission.rover import Rover, Step
from marsight.mission.world import Course, Frames, World
from marsight.runtime.area import Limits
from marsight.runtime.model import Model, as_model
from marsight.runtime.result import Result


@dataclass(frozen=True)
class Traverse:
    reached_goal: bool
    """If not, the rover found that there is no route."""
    steps: int
    """Cells driven."""
    flights: int
    reports: int
    hazards_entered: int
    """The cells entered that are dangerous by their human mask. The drive goes on, so that all of them are counted."""

    @classmethod
    def of(cls, steps: Sequence[Step], rover: Rover, world: World) -> Self:
        entered = {step.ahead for step in steps if step.decision.drive != "avoid"}
        return cls(
            rover.arrived,
            rover.distance,
            sum(step.decision.launch for step in steps),
            sum(step.decision.action == "report" for step in steps),
            sum(world.truth.get(cell) == "dangerous" for cell in entered),
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def judging_model(model: Model | str | os.PathLike[str]) -> tuple[Model, Limits]:
    model = as_model(model)
    if model.parts.area is None:
        raise ModelError(f'the model "{model.parts.name}" gives no area verdict, so a rover cannot drive by it')
    return model, model.parts.area


def sight(model: Model, *, masks: bool = False) -> Callable[[Path], Result]:
    """What the model says of a frame. Each is analyzed once."""

    @cache
    def analyzed(path: Path) -> Result:
        result = next(model.analyze(path))
        return result if masks else replace(result, mask=None)

    return analyzed


def traverse(
    data: str | os.PathLike[str],
    model: Model | str | os.PathLike[str] = "onboard",
    *,
    seed: int = 0,
    split: str | None = None,
    course: Course | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Traverse:
    """Drive one seeded map. In the folder `out`, write decisions.jsonl, replay.html and the rover's reports."""
    if seed < 0:
        raise MarsightError("the seed must be 0 or more")
    (model, limits), course = judging_model(model), course or Course()
    world = World.draw(Frames.of(open_mask_set(Path(data)), split, limits), course, seed)

    def drive(reports: Path | None) -> tuple[list[Step], Traverse]:
        policy = Policy(flights=course.flights, flight_range=course.flight_range, reports=reports)
        see = sight(model, masks=reports is not None)
        rover = Rover(course, policy, lambda cell: see(world.frames[cell]), limits)
        steps = list(rover.drive())
        return steps, Traverse.of(steps, rover, world)

    if out is None:
        return drive(None)[1]
    DRIVE_FILES.check(folder := Path(out))
    with DRIVE_FILES.replacing(folder) as record:
        steps, score = drive(reports := folder / DRIVE_FILES.folder)
        write_replay(folder, steps, world, course, {"model": model.parts.name, "seed": seed} | score.to_dict())
        for file in (*saved_files(reports), *(folder / name for name in DRIVE_FILES.files)):
            record(file, None)
    DRIVE_FILES.drop_earlier(folder)
    return score
