"""The errors that marsight raises on purpose. Each message names the cause and, where there is one, the way out."""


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
