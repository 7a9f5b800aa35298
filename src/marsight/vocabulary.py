"""The classes that marsight speaks of."""

import re
import unicodedata
from typing import Literal

SCENES = ("invalid", "artifacts", "rover_tracks", "rocks", "regolith")
"""In order of priority: a mixed frame takes the first that applies."""

TERRAINS = ("soil", "bedrock", "sand", "big_rock")
"""A class's position is its code in a mask, as in AI4Mars."""
SOIL, BEDROCK, SAND, BIG_ROCK = range(len(TERRAINS))
NOT_TERRAIN = 255

SPLITS = ("train", "val", "test")
SPLIT_NAMES = {name: name for name in SPLITS} | {
    "training": "train",
    "validation": "val",
    "valid": "val",
    "testing": "test",
}

Area = Literal["safe", "report", "dangerous", "unknown"]
Action = Literal["pass", "report", "send"]
ACTIONS: dict[Area, Action] = {"safe": "pass", "report": "report", "dangerous": "send", "unknown": "report"}


def class_key(name: str) -> str:
    """Equal for names that differ only in letter case, Unicode form, a last full stop, or separators."""
    plain = re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFKC", name)).strip()
    return re.sub(r"[\s_-]+", "_", plain.removesuffix(".").casefold() or plain)


def file_key(name: str) -> str:
    """Equal for file names that differ only in letter case or Unicode form."""
    return unicodedata.normalize("NFC", name).casefold()
