"""The classes that marsight speaks of."""

from typing import Literal

SCENES = ("invalid", "artifacts", "rover_tracks", "rocks", "regolith")
"""In order of priority: a mixed frame takes the first that applies."""

TERRAINS = ("soil", "bedrock", "sand", "big_rock")
"""A class's position is its code in a mask, as in AI4Mars."""
SOIL, BEDROCK, SAND, BIG_ROCK = range(len(TERRAINS))
NOT_TERRAIN = 255

Area = Literal["safe", "report", "dangerous", "unknown"]
Action = Literal["pass", "report", "send"]
ACTIONS: dict[Area, Action] = {"safe": "pass", "report": "report", "dangerous": "send", "unknown": "report"}
