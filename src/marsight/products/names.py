"""What a product's file name says: mission, camera, sol and exposure."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

MSL = "MSL"
MARS_2020 = "Mars2020"
OPPORTUNITY = "MER-B Opportunity"
SPIRIT = "MER-A Spirit"
ZHURONG = "Zhurong"

SolSource = Literal["label", "name", "clock"]


@dataclass(frozen=True)
class Identity:
    """Where a frame comes from. A field is None where nothing tells."""

    mission: str | None = None
    camera: str | None = None
    sol: int | None = None
    sol_source: SolSource | None = None
    clock: int | None = None
    thumbnail: bool | None = None
    exposure: str | None = None
    """Equal for all versions of one picture: thumbnail, mosaic, colour, flipped copy."""
    site: int | None = None
    picture: bool = True
    """False for products that are arrays but show no scene, such as range maps and histograms."""

    @property
    def always_grey(self) -> bool:
        """Whether the camera has no Bayer filter."""
        engineering = self.mission == MSL and (self.camera or "").startswith(tuple(_MSL_CAMERAS.values()))
        return engineering or self.mission in (OPPORTUNITY, SPIRIT)


_SOL_SECONDS = 88775.244
# The spacecraft clock at the start of sol 0, fitted to archive folders. It is good to 5-9 hours.
_EPOCHS = {MSL: 397446600, OPPORTUNITY: 128145400, SPIRIT: 126325200}


def sol_from_clock(mission: str | None, clock: int | None) -> int | None:
    """Estimate the sol. A night frame can be off by one; before landing there is none."""
    epoch = _EPOCHS.get(mission or "")
    if epoch is None or clock is None or clock < epoch:
        return None
    return int((clock - epoch) // _SOL_SECONDS)


_MMM_CAMERAS = {"ML": "MAST_LEFT", "MR": "MAST_RIGHT", "MH": "MAHLI", "MD": "MARDI"}
_MSL_CAMERAS = {
    "NL": "NAV_LEFT",
    "NR": "NAV_RIGHT",
    "FL": "FHAZ_LEFT",
    "FR": "FHAZ_RIGHT",
    "RL": "RHAZ_LEFT",
    "RR": "RHAZ_RIGHT",
}
_MARS_2020_CAMERAS = {
    "ZL": "MCZ_LEFT",
    "ZR": "MCZ_RIGHT",
    "NL": "NAVCAM_LEFT",
    "NR": "NAVCAM_RIGHT",
    "FL": "FRONT_HAZCAM_LEFT_A",
    "FR": "FRONT_HAZCAM_RIGHT_A",
    "BL": "FRONT_HAZCAM_LEFT_B",
    "BR": "FRONT_HAZCAM_RIGHT_B",
    "RL": "REAR_HAZCAM_LEFT",
    "RR": "REAR_HAZCAM_RIGHT",
    "SI": "SHERLOC_WATSON",
    "LR": "SUPERCAM_RMI",
}
_MER_CAMERAS = {"P": "PANCAM", "N": "NAVCAM", "F": "FRONT_HAZCAM", "R": "REAR_HAZCAM", "M": "MI", "E": "DESCAM"}
_EYES = {"L": "_LEFT", "R": "_RIGHT"}
# Positions, ranges, surface normals and rover masks; on MER also sums, reference pixels and histograms.
_NOT_PICTURES = {"XYZ", "RNG", "UVW", "MXY", "ERS", "ECS", "ERP", "EHG"}


def _number(text: str) -> int | None:
    return int(text) if text.isdigit() else None


def _mmm(found: re.Match[str]) -> Identity:
    sol = _number(found["sol"])
    return Identity(
        MSL,
        _MMM_CAMERAS[found["camera"]],
        sol,
        None if sol is None else "name",
        thumbnail=found["type"] in "GHIOPQTU",
        exposure=found["exposure"],
    )


def _msl_engineering(found: re.Match[str]) -> Identity:
    code, clock = found["camera"], int(found["clock"])
    camera = f"{_MSL_CAMERAS[code]}_{found['side']}" if code in _MSL_CAMERAS else _MMM_CAMERAS.get(code, "CHEMCAM_RMI")
    sol = sol_from_clock(MSL, clock)
    return Identity(
        MSL,
        camera,
        sol,
        None if sol is None else "clock",
        clock,
        thumbnail=found["sampling"] in "TY",
        exposure=f"{code}_{clock}",
        site=_number(found["site"]),
        picture=found["product"] not in _NOT_PICTURES,
    )


def _msl_mosaic(found: re.Match[str]) -> Identity:
    return Identity(MSL, "NAVCAM_MOSAIC", int(found["sol"]), "name")


def _msl_flat_field(found: re.Match[str]) -> Identity:
    return Identity(MSL, f"{_MSL_CAMERAS[found['camera']]}_{found['side']}")


def _mars_2020(found: re.Match[str]) -> Identity:
    sol, code = _number(found["sol"]), found["camera"]
    # The engineering cameras send one exposure as several tiles, which are different pictures.
    tile = found["tile"] if code[0] in "NFBR" else ""
    return Identity(
        MARS_2020,
        _MARS_2020_CAMERAS.get(code),
        sol,
        None if sol is None else "name",
        int(found["clock"]),
        thumbnail=found["thumbnail"] == "T",
        exposure=f"{code}_{found['clock']}_{found['milliseconds']}{tile}",
        site=_number(found["site"]),
        picture=found["product"] not in _NOT_PICTURES,
    )


def _mer(found: re.Match[str]) -> Identity:
    mission = OPPORTUNITY if found["rover"] == "1" else SPIRIT
    clock, product = int(found["clock"]), found["product"]
    sol = sol_from_clock(mission, clock)
    eye = _EYES.get(found["eye"], "") if found["camera"] in "PNFR" else ""
    return Identity(
        mission,
        _MER_CAMERAS[found["camera"]] + eye,
        sol,
        None if sol is None else "clock",
        clock,
        thumbnail=product == "ETH" or product[2] == "T" or (product[2] == "N" and product[0] != "E"),
        exposure=f"{found['rover']}{found['camera']}{clock}{found['eye']}",
        site=_number(found["site"]),
        picture=product not in _NOT_PICTURES,
    )


def _zhurong(found: re.Match[str]) -> Identity:
    # The name's five-digit field seems to be the sol, but no specification says so.
    return Identity(ZHURONG, f"NATECAM_{found['eye']}", exposure=found[0])


_MMM_START = r"(?P<sol>\d{4}|(?:ATL|CAL|CRU|DEL|DEV|TVC)_)(?P<camera>M[LRHD])"
_FAMILIES: list[tuple[str, Callable[[re.Match[str]], Identity]]] = [
    (rf"(?P<exposure>{_MMM_START}(?:\d{{16}}|\d{{10}}))(?P<type>[A-U])\w", _mmm),
    (
        r"(?P<camera>[A-Z]{2})\w_?(?P<sol>\w{4})_(?P<clock>\d{10})_(?P<milliseconds>\d{3})(?P<product>\w{3})"
        r"\w(?P<thumbnail>[TN])(?P<site>\w{3})\w{13}(?P<tile>\w{0,3})",
        _mars_2020,
    ),
    (
        r"(?P<camera>[NFR][LR]|CR|M[LRHD])(?P<side>\w)\w(?P<clock>\d{9})(?P<product>[A-Z]\w{2})"
        r"\w(?P<sampling>[A-Z])(?P<site>\w{3})\w{4}",
        _msl_engineering,
    ),
    (r"N_[A-Z]\w{3}_(?P<sol>\d{4})_[A-Z]{3}\d{3}[A-Z]{3}", _msl_mosaic),
    (r"MSL_(?P<camera>[NFR][LR])(?P<side>[AB])_FLAT", _msl_flat_field),
    (
        r"(?P<rover>[12])(?P<camera>[PNFRME])(?P<clock>\d{9})(?P<product>[A-Z]{3})(?P<site>[\w#]{2})[\w#]{2}"
        r"[A-Z]\d{4}(?P<eye>[A-Z])",
        _mer,
    ),
    (r"NATECAM(?P<eye>[AB])-\w-\d{3}_[A-Z]{3}_\w_\d{14}", _zhurong),
]
_PATTERNS = [(re.compile(pattern, re.ASCII), build) for pattern, build in _FAMILIES]


def parse_name(name: str) -> Identity:
    """Find a product identifier anywhere in a file name, in any letter case."""
    name = name.upper()
    for pattern, build in _PATTERNS:
        if found := pattern.search(name):
            return build(found)
    return Identity()
