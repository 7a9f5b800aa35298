"""From a name in a label file to its image."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from marsight.products import find_products, parse_name
from marsight.vocabulary import file_key


class ImageFinder:
    """Finds an image by its path or, failing that, by its name: in any case, folder and with or without extension."""

    def __init__(self, folder: Path, files: Sequence[str]) -> None:
        self.folder, self._files = folder, files

    def find(self, file: str) -> list[Path]:
        if os.path.isfile(self.folder / file):
            return [Path(os.path.normpath(self.folder / file))]
        wanted = PurePosixPath(file_key(file))
        found = self._index.get(wanted.name, [])
        if wanted.parent.name and not parse_name(wanted.name).exposure:  # no other frame has a product's name
            found = [path for path in found if not self._elsewhere(wanted.parent.name, path)]
        if len(found) > 1:
            found = [
                path for path in found if set(wanted.parts) <= {*Path(file_key(str(path))).parts, wanted.name}
            ] or found
        return found

    def _elsewhere(self, folder: str, namesake: Path) -> bool:
        """A folder may have been renamed since the rows were written, but not if the disk or the rows have both."""
        if folder in map(file_key, namesake.absolute().parts):
            return False
        return folder in self._folders_here or file_key(namesake.parent.name) in self._folders_in_rows

    @cached_property
    def _folders_here(self) -> set[str]:
        return {file_key(path.parent.name) for paths in self._index.values() for path in paths}

    @cached_property
    def _folders_in_rows(self) -> set[str]:
        return {file_key(PurePosixPath(file).parent.name) for file in self._files} - {""}

    @cached_property
    def _index(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for path in map(Path, find_products(self.folder)):
            for name in {path.name, path.stem}:
                index[file_key(name)].append(path)
        return index
