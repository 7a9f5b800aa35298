"""PDS3 and PDS4 products, through pdr."""

import re
import threading
import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pdr
from pdr import pds4_tools
from pdr.utils import check_cases
from PIL import ImageFile

from marsight.arrays import Flags, Samples
from marsight.errors import ProductError
from marsight.products import names
from marsight.products.frame import Raster, bands_last, check_size
from marsight.products.names import Identity

_MISSIONS = {
    "MSL": names.MSL,
    "MARS SCIENCE LABORATORY": names.MSL,
    "MER1": names.OPPORTUNITY,
    "MER2": names.SPIRIT,
    "M20": names.MARS_2020,
    "M2020": names.MARS_2020,
    "MARS2020": names.MARS_2020,
    "MARS 2020": names.MARS_2020,
    "HX1-RO": names.ZHURONG,
}
_NO_VALUE = {"", "N/A", "NULL", "UNK", "NONE"}
# pdr reports failures as warnings, and Python's warning filters are shared between threads.
_WARNINGS = threading.Lock()


def read_pds(path: Path, label: Path, named: Identity) -> Raster:
    """Read the product that `label` describes. `path` is the label or the data file."""
    with label.open("rb") as file:
        is_xml = file.read(64).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<")
    with _WARNINGS, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return _read_pds4(path, label, named) if is_xml else _read_pds3(path, label, named)


def _read_pds3(path: Path, label: Path, named: Identity) -> Raster:
    product = pdr.read(path, label_fn=label)
    block = product.metablock_("IMAGE")
    if "IMAGE" not in product.keys() or block is None:  # noqa: SIM118 (not a mapping)
        raise ProductError("the PDS label describes no image, or is cut short")
    check_size(int(block["LINES"]), int(block["LINE_SAMPLES"]))
    pointer = product.metaget_("^IMAGE")
    data_file = pointer[0] if isinstance(pointer, tuple) else pointer
    if not isinstance(data_file, str):
        # The label is attached. By this identifier pdr would take a Mastcam EDR for its compressed .DAT twin.
        product.identifiers["DATA_SET_ID"] = ""
    lenient = ImageFile.LOAD_TRUNCATED_IMAGES
    try:
        image = product["IMAGE"]
    finally:  # decoding a .DAT turns this on for the whole process, and half a JPEG would then pass for whole
        ImageFile.LOAD_TRUNCATED_IMAGES = lenient
    if not isinstance(image, np.ndarray):
        if product.file_mapping.get("IMAGE") is None:
            raise _absent(data_file)
        raise ProductError(
            f"the data file is cut short or does not match its label ({block['LINE_SAMPLES']}x{block['LINES']}, "
            f"{block.get('SAMPLE_BITS')} bits); download it again"
        )
    samples = bands_last(np.asarray(image))
    identity = _identity(
        named,
        product_id=product.metaget_("PRODUCT_ID"),
        host=product.metaget_("INSTRUMENT_HOST_ID"),
        camera=product.metaget_("INSTRUMENT_ID"),
        sol=product.metaget_("PLANET_DAY_NUMBER"),
        clock=product.metaget_("SPACECRAFT_CLOCK_START_COUNT"),
    )
    constants = [block.get(key) for key in ("MISSING_CONSTANT", "INVALID_CONSTANT", "MISSING", "NULL")]
    return Raster(samples, _special(samples, constants), identity=identity)


def _read_pds4(path: Path, label: Path, named: Identity) -> Raster:
    # pdr.read takes only lower-case .xml and .lblx for PDS4, and Zhurong's labels end in .2CL.
    product = pds4_tools.read(str(label), lazy_load=True, quiet=True, no_scale=True)
    images = [part for part in product.structures if part.type in ("Array_2D_Image", "Array_3D_Image")]
    if not images:
        raise ProductError("the PDS label describes no image")
    image = images[0]
    axes = {axis["axis_name"].lower(): int(axis["elements"]) for axis in image.meta_data.get_axis_arrays()}
    check_size(axes.get("line", 1), axes.get("sample", 1))
    try:
        image.parent_filename = check_cases(image.parent_filename)
    except FileNotFoundError:
        raise _absent(Path(image.parent_filename).name) from None
    samples = np.asarray(image.data)
    if set(axes) <= {"line", "sample", "band"}:
        samples = samples.transpose([list(axes).index(name) for name in ("line", "sample", "band") if name in axes])
    samples = bands_last(samples)

    fields: dict[str, str] = {}
    for element in product.label.getroot().iter():
        text = (element.text or "").strip()
        if context := re.match(r"urn:\w+:\w+:context:(instrument_host|instrument):(.*)", text):
            fields.setdefault(context[1], context[2])
        fields.setdefault(str(element.tag).rpartition("}")[2], text)
    identity = _identity(
        named,
        product_id=fields.get("file_name"),
        host=fields.get("instrument_host", "").rpartition(".")[2],
        # A PDS4 label names the instrument as a whole; the product's name also tells which eye.
        camera=None,
        sol=fields.get("start_sol_number"),
        clock=fields.get("spacecraft_clock_start"),
    )
    identity = replace(identity, camera=identity.camera or _instrument(fields))
    special = image.meta_data.get("Special_Constants", {})
    constants = [special.get(f"{kind}_constant") for kind in ("missing", "invalid", "error", "unknown")]
    return Raster(samples, _special(samples, constants), identity=identity)


def _instrument(fields: dict[str, str]) -> str | None:
    host = fields.get("instrument_host", "").rpartition(".")[2]
    return _text(".".join(part for part in fields.get("instrument", "").split(".") if part != host))


def _absent(name: object) -> ProductError:
    return ProductError(f"the label's image file {name} is missing; put it in the same folder")


def _special(samples: Samples, constants: Iterable[Any]) -> Flags | None:
    """Pixels whose every band holds a special constant. One band alone at 0 or 255 is ordinary data."""
    values = {value for value in constants if isinstance(value, int | float)}
    if samples.dtype.kind == "f":  # a label's decimal is rarely the nearest float32 to the last digit
        values = {float(samples.dtype.type(value)) for value in values}
    if not values:
        return None
    flagged = np.ones(samples.shape[:2], bool)
    for band in np.moveaxis(np.atleast_3d(samples), 2, 0):
        flagged &= reduce(np.logical_or, (band == value for value in values))
    return flagged


def _identity(named: Identity, *, product_id: Any, host: Any, camera: Any, sol: Any, clock: Any) -> Identity:
    """The label first, then the name (the file's, or the label's own if it was renamed), then the clock."""
    if named.mission is None:
        named = names.parse_name(_text(product_id) or "")
    if not named.picture:
        raise ProductError("this product holds ranges, masks or statistics, not a picture")
    mission = _MISSIONS.get(_text(host) or "") or named.mission or _text(host)
    identity = replace(named, mission=mission, camera=_text(camera) or named.camera, clock=_whole(clock) or named.clock)
    if _whole(sol) is not None:
        return replace(identity, sol=_whole(sol), sol_source="label")
    estimate = names.sol_from_clock(mission, identity.clock)
    if identity.sol is None and estimate is not None:
        return replace(identity, sol=estimate, sol_source="clock")
    return identity


def _text(value: Any) -> str | None:
    return value.strip().upper() if isinstance(value, str) and value.strip().upper() not in _NO_VALUE else None


def _whole(value: Any) -> int | None:
    """A count from 174, "0174", "412937638.0000" or, with its partition, "1/0412937638-123"."""
    found = re.fullmatch(r"(?:\d/)?(\d+)(?:[.:-]\d+)?", str(value).strip())
    return int(found[1]) if found else None
