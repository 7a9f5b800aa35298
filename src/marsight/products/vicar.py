"""VICAR files that have no PDS label, through rms-vicar."""

from pathlib import Path
from typing import Any

import numpy as np

from marsight.errors import ProductError
from marsight.products.labels import MAX_LABEL_BYTES, identity_from
from marsight.products.names import Identity
from marsight.products.raster import Raster, check_size

_TO_BANDS_LAST = {"BSQ": (1, 2, 0), "BIL": (0, 2, 1), "BIP": (0, 1, 2)}


def read_vicar(path: Path, head: bytes, named: Identity) -> Raster:
    try:
        import vicar  # an extra, since it brings two cloud providers' clients and 50 MiB with it
    except ModuleNotFoundError:
        raise ProductError("this is a VICAR file without a PDS label. Run: pip install rms-vicar") from None
    if int(head.removeprefix(b"LBLSIZE").lstrip(b" =").split()[0]) > MAX_LABEL_BYTES:
        raise ProductError(f"the VICAR label is over the limit of {MAX_LABEL_BYTES >> 20} MiB")
    path = path.resolve()  # the library would fetch a name that reads like a URL
    label: Any = vicar.VicarLabel(path, strict=False)
    check_size(label["NL"], label["NS"])
    if label.get("COMPRESS", "NONE") != "NONE":
        raise ProductError("the VICAR file is compressed; use the product's PDS version")
    array = np.asarray(vicar.VicarImage(path, strict=False).array)
    constants = [label.get(key, None) for key in ("MISSING_CONSTANT", "INVALID_CONSTANT")]
    identity = identity_from(lambda key: label.get(key, None), named)
    return Raster.of(array.transpose(_TO_BANDS_LAST[label["ORG"]]), special=constants, identity=identity)
