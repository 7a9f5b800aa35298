"""Four ways of driving the same maps."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from marsight.datasets.mask_sets import open_mask_set
from marsight.errors import MarsightError
from marsight.evaluation.metrics import mean_interval, wilson_interval
from marsight.mission.policy import Policy
from marsight.mission.rover import Rover
from marsight.mission.simulation import Traverse, judging_model, sight
from marsight.mission.world import Cell, Course, Frames, World
from marsight.progress import Track, silent
from marsight.runtime.area import Limits
from marsight.runtime.model import Model
from marsight.runtime.result import Result
from marsight.vocabulary import ACTIONS, Area

SEEDS = 200


def compare(
    data: str | os.PathLike[str],
    model: Model | str | os.PathLike[str] = "onboard",
    *,
    seeds: Iterable[int] = range(SEEDS),
    split: str | None = None,
    course: Course | None = None,
    track: Track = silent,
) -> dict[str, dict[str, Any]]:
    """By way of driving: the share of goals reached and the means of a drive, each with its 95% interval over maps."""
    model, limits = judging_model(model)
    return compare_on(
        Frames.of(open_mask_set(Path(data)), split, limits), model, list(seeds), course or Course(), track
    )


def compare_on(
    frames: Frames, model: Model, seeds: Sequence[int], course: Course, track: Track
) -> dict[str, dict[str, Any]]:
    if len(seeds) < 2 or min(seeds) < 0:
        raise MarsightError("a comparison needs two seeds or more, and none below 0")
    see, limits = sight(model), judging_model(model)[1]
    maps = [_four_ways(World.draw(frames, course, seed), course, see, limits) for seed in track(seeds, "Driving")]
    return {way: _summary([drives[way] for drives in maps]) for way in maps[0]}


def _four_ways(world: World, course: Course, see: Callable[[Path], Result], limits: Limits) -> dict[str, Traverse]:
    def drive(look: Callable[[Cell], Result], flights: int = 0, known: Iterable[Cell] = ()) -> Traverse:
        rover = Rover(course, Policy(flights=flights, flight_range=course.flight_range), look, limits, known)
        return Traverse.of(list(rover.drive()), rover, world)

    def told(area: Area) -> Result:
        return Result(area=area, action=ACTIONS[area])

    return {
        "blind": drive(lambda _: told("safe"), known=world.truth),
        "model": drive(lambda cell: see(world.frames[cell])),
        "model and aerial vehicle": drive(lambda cell: see(world.frames[cell]), course.flights),
        "perfect sight": drive(lambda cell: told(world.truth[cell]), known=world.truth),
    }


def _summary(drives: Sequence[Traverse]) -> dict[str, Any]:
    reached = [drive for drive in drives if drive.reached_goal]
    figures: dict[str, Any] = {
        "maps": len(drives),
        "goals_reached": len(reached) / len(drives),
        "goals_reached_interval": wilson_interval(len(reached), len(drives)),
    }
    for name, values in {
        "hazards_entered": [drive.hazards_entered for drive in drives],
        "steps_to_goal": [drive.steps for drive in reached],
        "flights": [drive.flights for drive in drives],
    }.items():
        figures[name] = sum(values) / len(values) if values else None
        figures[f"{name}_interval"] = tuple(max(0.0, end) for end in mean_interval(values)) if len(values) > 1 else None
    return figures
