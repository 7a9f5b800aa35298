"""What the values in a PDS or VICAR label mean."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from marsight.errors import ProductError
from marsight.products import names
from marsight.products.names import Identity

MAX_LABEL_BYTES = 4 << 20
_MISSIONS = {
    "MSL": names.MSL,
    "MARS SCIENCE LABORATORY": names.MSL,
    "MER1": names.OPPORTUNITY,
    "MER2": names.SPIRIT,
    "M20": names.MARS_2020,
    "M2020": names.MARS_2020,
    "MARS2020": names.MARS_2020,
    "MARS 2020": names.MARS_2020,
    "NSYT": "InSight (lander)",
    "HX1-RO": names.ZHURONG,
}
_NO_VALUE = {"", "N/A", "NULL", "UNK", "NONE"}


def identity_from(value_of: Callable[[str], Any], named: Identity) -> Identity:
    """By PDS3's keywords, which VICAR shares."""
    return identity_of(
        named,
        product_id=value_of("PRODUCT_ID"),
        host=value_of("INSTRUMENT_HOST_ID"),
        camera=value_of("INSTRUMENT_ID"),
        sol=value_of("PLANET_DAY_NUMBER"),
        clock=value_of("SPACECRAFT_CLOCK_START_COUNT"),
    )


def identity_of(named: Identity, *, product_id: Any, host: Any, camera: Any, sol: Any, clock: Any) -> Identity:
    """The label first, then the name (the file's, or the label's own if it was renamed), then the clock."""
    if named.mission is None:
        named = names.parse_name(label_text(product_id) or "")
    if not named.picture:
        raise ProductError("this product holds ranges, masks or statistics, not a picture")
    mission = _MISSIONS.get(label_text(host) or "") or named.mission or label_text(host)
    identity = replace(
        named, mission=mission, camera=label_text(camera) or named.camera, clock=_whole(clock) or named.clock
    )
    if _whole(sol) is not None:
        return replace(identity, sol=_whole(sol), sol_source="label")
    estimate = names.sol_from_clock(mission, identity.clock)
    if identity.sol is None and estimate is not None:
        return replace(identity, sol=estimate, sol_source="clock")
    return identity


def label_text(value: Any) -> str | None:
    return value.strip().upper() if isinstance(value, str) and value.strip().upper() not in _NO_VALUE else None


def _whole(value: Any) -> int | None:
    """A count from 174, "0174", "412937638.0000" or, with its partition, "1/0412937638-123"."""
    found = re.fullmatch(r"(?:\d/)?(\d{1,15})(?:[.:-]\d+)?", str(value).strip())
    return int(found[1]) if found else None
