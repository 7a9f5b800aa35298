"""The base of all typed settings."""

import difflib
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator

from marsight.errors import ModelError
from marsight.files import read_within


def one_of(names: Collection[str]) -> AfterValidator:
    """For a key that names a row of a table."""

    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f'there is no "{name}"; choose from {", ".join(names)}')
        return name

    return AfterValidator(check)


class Settings(BaseModel):
    """Frozen, and strict about keys: an unknown one is an error that offers the near match."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                near = [
                    f"{name}: {{{key}: ...}}"
                    for name, field in cls.model_fields.items()
                    if key in getattr(field.annotation, "model_fields", ())
                ] or difflib.get_close_matches(str(key), cls.model_fields, n=1)
                hint = f'did you mean "{near[0]}"?' if near else f"the keys are {', '.join(cls.model_fields)}"
                raise ValueError(f'unknown key "{key}"; {hint}')
        return values

    @classmethod
    def from_file(cls, path: Path, newest: int) -> Self:
        """Read JSON that has a `format_version`, which must not be past `newest`."""
        try:
            values = json.loads(read_within(path, 16, ModelError))
            version = int(values["format_version"])
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            raise ModelError(f"{path} is damaged or is not marsight's ({error})") from error
        if version > newest:
            raise ModelError(f"{path} has format {version}, and this release reads up to {newest}; upgrade marsight")
        return cls.checked(values, str(path))

    @classmethod
    def checked(cls, values: Any, origin: str) -> Self:
        """Validate what a user wrote, naming `origin` and each wrong key in the error."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            faults = [
                f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}".removeprefix(": ")
                for fault in error.errors()
            ]
            raise ModelError(f"{origin}: {'; '.join(faults)}") from None
