"""Fetch the public sets by DOI. This is the only place where marsight itself opens a connection."""

import shutil
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pooch
import requests
from pooch.downloaders import doi_to_repository

from marsight.datasets.layouts import in_layout
from marsight.errors import DataError
from marsight.files import staged
from marsight.progress import Track, silent


@dataclass(frozen=True)
class PublicSet:
    doi: str
    archive: str
    """Part of the name of the record's zip file."""
    credit: str


PUBLIC_SETS = {
    "msl-v2.1": PublicSet("10.5281/zenodo.4033453", "msl-labeled-data-set", "Lu and Wagstaff, JPL; CC BY 4.0"),
    "msl-v1": PublicSet("10.5281/zenodo.1049137", "msl-images", "Stanboli and Wagstaff, JPL; CC BY-SA 4.0"),
    "ai4mars": PublicSet("10.5281/zenodo.15995036", "merged", "Swan, Ono, Atha and the AI4Mars volunteers; CC BY 4.0"),
}
_TIMEOUT = 60
_TRIES = 4
_KIBIBYTE = 1024


def download(
    name: str, root: Path, *, url: str | None = None, checksum: str | None = None, track: Track = silent
) -> Path:
    """Fetch a set, check it and unpack it as `root/name`. What has arrived is kept, so another call goes on from there.

    The checksum is the one that the DOI's record publishes. `url` and `checksum` name a mirror instead.
    """
    if name not in PUBLIC_SETS:
        raise DataError(f'there is no public set called "{name}"; choose from {", ".join(PUBLIC_SETS)}')
    target, waiting = root / name, root / ".downloads" / name
    if target.is_dir() and in_layout(target):
        return target
    if target.exists():
        raise DataError(f"{target} exists and is not that data set; move it away")
    try:
        if url is None:
            url, published = _look_up(PUBLIC_SETS[name])
            checksum = checksum or published
        archive = pooch.retrieve(url, checksum, "archive.zip", waiting, downloader=_Resuming(waiting / "part", track))
    except requests.RequestException as error:
        raise DataError(f"{name} could not be fetched ({error}); what arrived is kept, so run this again") from error
    except ValueError as error:
        raise DataError(f"{name} is not as published: {error}") from error
    _unpack(Path(archive), target, track)
    shutil.rmtree(waiting)
    return target


def _look_up(source: PublicSet) -> tuple[str, str]:
    repository = doi_to_repository(source.doi, timeout=_TIMEOUT)
    record = pooch.create(".", f"doi:{source.doi}/")
    repository.populate_registry(record)
    archives = [file for file in record.registry if file.lower().endswith(".zip")]
    archives = [file for file in archives if source.archive in file.lower()] or archives
    if len(archives) != 1:
        raise DataError(f"doi:{source.doi} holds {', '.join(record.registry)}; give the right one's address with --url")
    return repository.download_url(archives[0]), record.registry[archives[0]]


@dataclass(frozen=True)
class _Resuming:
    """A pooch downloader. Pooch's own starts again from nothing, and AI4Mars is many gigabytes."""

    part: Path
    track: Track

    def __call__(self, url: str, output: str, _pooch: Any) -> None:
        failures = 0
        while True:
            before = self._size()
            try:
                self._fetch_rest(url)
                break
            except requests.RequestException as error:
                failures = 1 if self._size() > before else failures + 1
                status = 0 if error.response is None else error.response.status_code
                if failures >= _TRIES or (400 <= status < 500 and status != requests.codes.too_many_requests):
                    raise
                time.sleep(2 ** (failures - 1) - 1)
        self.part.replace(output)

    def _size(self) -> int:
        return self.part.stat().st_size if self.part.exists() else 0

    def _fetch_rest(self, url: str) -> None:
        headers = {"Range": f"bytes={self._size()}-", "Accept-Encoding": "identity"}
        with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT) as response:
            if response.status_code == requests.codes.requested_range_not_satisfiable and self._size():
                return  # it had all arrived
            response.raise_for_status()
            blocks = -(-int(response.headers.get("Content-Length", 0)) // (64 * _KIBIBYTE)) or None
            with self.part.open("ab" if response.status_code == requests.codes.partial_content else "wb") as file:
                file.writelines(self.track(response.iter_content(64 * _KIBIBYTE), "Downloading 64 KiB blocks", blocks))


def _unpack(archive: Path, target: Path, track: Track) -> None:
    with staged(target) as partial:
        unpacked = archive.with_name("unpacked")
        try:
            with zipfile.ZipFile(archive) as bundle:
                for member in track(bundle.infolist(), "Unpacking"):
                    bundle.extract(member, unpacked)
        except zipfile.BadZipFile as error:
            archive.unlink()
            raise DataError(f"what was fetched for {target.name} is not a whole zip file ({error})") from error
        # Releases wrap their files in a folder of their own name, or do not.
        folders = [unpacked, *sorted(path for path in unpacked.iterdir() if path.is_dir())]
        found = next((folder for folder in folders if in_layout(folder)), None)
        if found is None:
            raise DataError(f"the archive does not hold {target.name}; it is unpacked in {unpacked}")
        found.replace(partial)
