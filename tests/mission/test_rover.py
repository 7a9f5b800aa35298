from itertools import pairwise

import networkx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from marsight import Result
from marsight.mission import Course, Policy
from marsight.mission.rover import Rover
from marsight.runtime.area import Limits
from marsight.vocabulary import ACTIONS


def apart(first, second):
    return np.abs(np.subtract(first, second)).sum()


@given(st.integers(0, 9999), st.integers(0, 3), st.integers(1, 14))
def test_the_rover_keeps_off_what_it_must_sees_only_what_is_near_and_finds_any_route(seed, flights, flight_range):
    course = Course(size=7)
    areas = np.random.default_rng(seed).choice(list(ACTIONS), (7, 7), p=[0.5, 0.15, 0.25, 0.1])
    areas[course.start] = areas[course.goal] = "safe"
    policy = Policy(flights=flights, flight_range=flight_range)
    rover = Rover(course, policy, lambda cell: Result(area=areas[cell], action=ACTIONS[areas[cell]]), Limits())
    steps = list(rover.drive())

    track = [course.start, *(step.ahead for step in steps if step.decision.drive != "avoid")]
    assert all(apart(*pair) == 1 for pair in pairwise(track)) and track[-1] == rover.at
    assert {areas[cell] for cell in track} <= {"safe", "report"}
    assert sum(step.decision.launch for step in steps) <= flights
    for step in steps:
        assert all(min(apart(cell, eye) for eye in [step.rover, *step.flight]) <= 1 for cell in step.seen)
        assert not step.flight or len(step.flight) - 1 + apart(step.flight[-1], step.rover) <= flight_range

    grid = networkx.grid_2d_graph(7, 7)
    open_ground = grid.subgraph(cell for cell in grid if areas[cell] in ("safe", "report"))
    assert rover.arrived == networkx.has_path(open_ground, course.start, course.goal)


def test_scouting_spares_the_rover_a_dead_end():
    rows = ["........", ".#####..", ".....#..", ".....#..", "..#..#..", ".....#..", "######..", "........"]

    def look(cell):
        area = "dangerous" if rows[cell[0]][cell[1]] == "#" else "safe"
        return Result(area=area, action=ACTIONS[area])

    rovers = [Rover(Course(size=8), Policy(flights=count, flight_range=40), look, Limits()) for count in (0, 1)]
    for rover in rovers:
        list(rover.drive())
    assert all(rover.arrived for rover in rovers)
    assert rovers[1].distance < rovers[0].distance
