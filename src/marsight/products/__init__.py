"""A rover file becomes a Frame."""

from marsight.products.discovery import find_products
from marsight.products.frame import Frame
from marsight.products.names import Identity, parse_name
from marsight.products.reading import Source, read_frame

__all__ = ["Frame", "Identity", "Source", "find_products", "parse_name", "read_frame"]
