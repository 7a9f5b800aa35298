"""A mask as a palette PNG: it opens in colour, and its pixel values are the class codes."""

import io
import struct
import zlib
from functools import cache

import numpy as np
from PIL.PngImagePlugin import putchunk

from marsight.arrays import Bytes
from marsight.runtime.terrain import repeats, resize_codes
from marsight.vocabulary import BEDROCK, BIG_ROCK, SAND, SOIL

# From Okabe and Ito's palette, which colour-blind readers can tell apart. Not terrain is black.
COLOURS = {SOIL: (86, 180, 233), BEDROCK: (0, 84, 158), SAND: (240, 228, 66), BIG_ROCK: (213, 94, 0)}
PALETTE = np.array([COLOURS.get(code, (0, 0, 0)) for code in range(256)], np.uint8)
_AS_IT_IS, _AS_THE_ROW_ABOVE = b"\0", b"\2"  # PNG's filters
_LONGEST_RUN = 16


def mask_png(codes: Bytes, shape: tuple[int, int]) -> bytes:
    """The codes enlarged to `shape`.

    Pillow would need the enlarged mask in memory, which for a panorama is 220 MB. Most of its rows repeat the one
    above, so they are compressed once and copied.
    """
    height, width = shape
    differ = np.flatnonzero(np.append(True, (codes[1:] != codes[:-1]).any(axis=1)))
    codes, counts = codes[differ], np.add.reduceat(repeats(height, len(codes)), differ)
    packer = zlib.compressobj(1, wbits=-9, memLevel=4, strategy=zlib.Z_RLE)

    def packed(rows: bytes) -> tuple[bytes, bytes]:
        return rows, packer.compress(rows) + packer.flush(zlib.Z_FULL_FLUSH)

    copies = cache(lambda count: packed((_AS_THE_ROW_ABOVE + bytes(width)) * count))
    stream, checksum = bytearray(b"\x78\x01"), zlib.adler32(b"")
    for row, count in zip(resize_codes(codes, (len(codes), width)), counts.tolist(), strict=True):
        runs, rest = divmod(count - 1, _LONGEST_RUN)
        parts = [packed(_AS_IT_IS + row.tobytes()), *map(copies, [_LONGEST_RUN] * runs + [rest])] if count else []
        for rows, compressed in parts:
            stream += compressed
            checksum = zlib.adler32(rows, checksum)
    file = io.BytesIO()
    file.write(b"\x89PNG\r\n\x1a\n")
    putchunk(file, b"IHDR", struct.pack(">II5B", width, height, 8, 3, 0, 0, 0))
    putchunk(file, b"PLTE", PALETTE.tobytes())
    putchunk(file, b"IDAT", bytes(stream), packer.flush(), checksum.to_bytes(4))
    putchunk(file, b"IEND")
    return file.getvalue()
