"""PDS3 and PDS4 products, through pdr."""

import re
import threading
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pdr
from pdr import pds4_tools
from pdr.utils import check_cases
from PIL import ImageFile

from marsight.errors import ProductError
from marsight.products.labels import MAX_LABEL_BYTES, identity_from, identity_of, label_text
from marsight.products.names import Identity
from marsight.products.raster import Raster, check_size

# pdr reports failures as warnings, and Python's warning filters are shared between threads.
_WARNINGS = threading.Lock()


def read_pds(path: Path, label: Path, named: Identity) -> Raster:
    """Read the product that `label` describes. `path` is the label or the data file."""
    with label.open("rb") as file:
        is_xml = file.read(64).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<")
    if (is_xml or label.suffix.lower() == ".lbl") and label.stat().st_size > MAX_LABEL_BYTES:
        raise ProductError(f"the PDS label is over the limit of {MAX_LABEL_BYTES >> 20} MiB")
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
    constants = [block.get(key) for key in ("MISSING_CONSTANT", "INVALID_CONSTANT", "MISSING", "NULL")]
    return Raster.of(np.asarray(image), special=constants, identity=identity_from(product.metaget_, named))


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

    fields: dict[str, str] = {}
    for element in product.label.getroot().iter():
        text = (element.text or "").strip()
        if context := re.match(r"urn:\w+:\w+:context:(instrument_host|instrument):(.*)", text):
            fields.setdefault(context[1], context[2])
        fields.setdefault(str(element.tag).rpartition("}")[2], text)
    identity = identity_of(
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
    return Raster.of(samples, special=constants, identity=identity)


def _instrument(fields: dict[str, str]) -> str | None:
    host = fields.get("instrument_host", "").rpartition(".")[2]
    return label_text(".".join(part for part in fields.get("instrument", "").split(".") if part != host))


def _absent(name: object) -> ProductError:
    return ProductError(f"the label's image file {name} is missing; put it in the same folder")
