"""The errors that marsight raises on purpose. Each message names the cause and, where there is one, the way out."""

from collections.abc import Sequence


class MarsightError(Exception):
    """Something that the user can put right."""


class ProductError(MarsightError):
    """A file or array cannot be read as a rover image."""


class DataError(MarsightError):
    """A data set or label file is missing, incomplete or inconsistent."""


class ArchiveError(MarsightError):
    """An archive cannot be opened, changed or searched as asked."""


class ModelError(MarsightError):
    """A model folder or recipe cannot be used."""


MOST_FAULTS = 10


def refuse(faults: Sequence[str]) -> None:
    """Raise a DataError with the first few faults, if there are any."""
    if faults:
        more = [f"and {len(faults) - MOST_FAULTS} more"] if len(faults) > MOST_FAULTS else []
        raise DataError("\n".join([*faults[:MOST_FAULTS], *more]))
