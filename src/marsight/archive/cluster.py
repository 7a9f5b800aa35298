"""Read batches of files on a Dask cluster. Its workers need marsight, and the images at the same paths."""

import uuid
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from typing import Any

import distributed
import pyarrow as pa

from marsight.archive.rows import read_rows
from marsight.errors import ArchiveError
from marsight.runtime.folder import ModelParts
from marsight.runtime.model import Model

Files = Sequence[Mapping[str, Any]]
_PATIENCE = 20
_AHEAD = 4


class _ModelOnWorkers(distributed.WorkerPlugin):
    """The scheduler hands it to every worker, also to one that joins later."""

    def __init__(self, parts: ModelParts) -> None:
        self.parts = parts

    def setup(self, worker: distributed.Worker) -> None:
        self.model = Model(self.parts, threads=1)


def _read(plugin: str, files: Files) -> pa.Table:
    holder: Any = distributed.get_worker().plugins[plugin]
    return read_rows(holder.model, files)


def read_on_cluster(address: str, parts: ModelParts, batches: Iterable[Files]) -> Iterator[tuple[Files, pa.Table]]:
    """In order, a few batches ahead. Dask runs the batches of a lost worker again elsewhere."""
    plugin = f"marsight-{uuid.uuid4().hex}"
    try:
        client: Any = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ArchiveError(f"no Dask scheduler answers at {address} ({error})") from error
    with client:
        try:
            client.wait_for_workers(1, _PATIENCE)
        except TimeoutError:
            raise ArchiveError(f"the scheduler has no workers; start one with: dask worker {address}") from None
        pending: deque[tuple[Files, Any]] = deque()
        try:
            client.register_plugin(_ModelOnWorkers(parts), name=plugin)
            for files in batches:
                pending.append((files, client.submit(_read, plugin, files, pure=False)))
                while len(pending) > _AHEAD * max(1, sum(client.nthreads().values())):
                    yield pending[0][0], pending.popleft()[1].result()
            while pending:
                yield pending[0][0], pending.popleft()[1].result()
        except (CancelledError, OSError, distributed.KilledWorker) as error:
            raise ArchiveError(f"the cluster failed ({error}); what was done is kept, so run again") from error
        finally:
            if client.status == "running":
                client.unregister_worker_plugin(plugin)
