"""The rover and its aerial vehicle on a map. They know only what `look` has told them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import networkx

from marsight.mission.policy import Decision, Policy, drive_for
from marsight.mission.world import Cell, Course
from marsight.runtime.area import Limits
from marsight.runtime.result import Result

# What a cell costs the planner. Chosen on AI4Mars's val sites, where still higher costs and margins around hazards made
# longer drives, which met more of the hazards that the model misses.
_UNSEEN, _SLOW, _AT_THE_LIMIT = 1.5, 1.5, 20.0


@dataclass(frozen=True)
class Step:
    """One decision, about the cell ahead."""

    rover: Cell
    ahead: Cell
    decision: Decision
    seen: dict[Cell, Result]
    """Since the last step, from the ground or the air."""
    flight: list[Cell]
    route: list[Cell]


class Rover:
    """It sees the four cells beside it. The aerial vehicle sees the cell below it and the four beside that."""

    def __init__(
        self, course: Course, policy: Policy, look: Callable[[Cell], Result], limits: Limits, known: Iterable[Cell] = ()
    ) -> None:
        self.course, self.policy, self.look, self.limits = course, policy, look, limits
        self.at, self.distance = course.start, 0
        self._grid = networkx.grid_2d_graph(course.size, course.size)
        ends = Result(area="safe", action="pass", reason="This ground is known to be safe.")
        self._results = dict.fromkeys((course.start, course.goal), ends)
        self._costs: dict[Cell, float | None] = dict.fromkeys(self._results, 1)
        self._news: dict[Cell, Result] = {}
        self._see(known)

    @property
    def arrived(self) -> bool:
        return self.at == self.course.goal

    def drive(self) -> Iterator[Step]:
        """Until the goal, or until what is known leaves no route to it."""
        route = self._plan()
        while route and not self.arrived:
            seen = self._see(self._grid[self.at])
            ahead = route[1]
            if self._costs[ahead] is None:
                decision = self.policy.decide(self._results[ahead], distance=1)
                flight = self._scout() if decision.launch else []
                route = self._plan()
                yield self._step(ahead, decision, flight, route)
            elif seen:
                route = self._plan()
            if route:
                yield self._step(route[1], self.policy.decide(self._results[route[1]]), [], route)
                self.at, self.distance, route = route[1], self.distance + 1, route[1:]

    def _step(self, ahead: Cell, decision: Decision, flight: list[Cell], route: list[Cell]) -> Step:
        news, self._news = self._news, {}
        return Step(self.at, ahead, decision, news, flight, route)

    def _scout(self) -> list[Cell]:
        """Fly to the first unseen cell of the best route, again and again, while the range allows the way back."""
        flight = [self.at]
        while target := next((cell for cell in self._plan() if cell not in self._results), None):
            step = min(self._grid[flight[-1]], key=lambda cell: _apart(cell, target))
            if len(flight) + _apart(step, self.at) > self.policy.flight_range:
                break
            flight.append(step)
            self._see([step, *self._grid[step]])
        return flight

    def _see(self, cells: Iterable[Cell]) -> bool:
        new = {cell: self.look(cell) for cell in cells if cell not in self._results}
        self._results |= new
        self._news |= new
        self._costs |= {cell: self._cost(result) for cell, result in new.items()}
        return bool(new)

    def _cost(self, result: Result) -> float | None:
        """Of two cells with one verdict, that with less sand and rock is less likely to have been misjudged."""
        drive, limits = drive_for(result), self.limits
        if drive == "avoid":
            return None
        sand, rock = result.sand or 0, result.big_rock or 0
        if drive == "go":
            return 1 + max(sand / limits.sand_report, rock / limits.big_rock_report)
        return _SLOW + _AT_THE_LIMIT * max(sand / limits.sand_dangerous, rock / limits.big_rock_dangerous)

    def _weight(self, _from: Cell, cell: Cell, _edge: object) -> float | None:
        return self._costs.get(cell, _UNSEEN)

    def _plan(self) -> list[Cell]:
        """From the rover to the goal, or empty if what is known leaves no way."""
        with suppress(networkx.NetworkXNoPath):
            return list(networkx.astar_path(self._grid, self.at, self.course.goal, _apart, self._weight))
        return []


def _apart(first: Cell, second: Cell) -> int:
    return abs(first[0] - second[0]) + abs(first[1] - second[1])
