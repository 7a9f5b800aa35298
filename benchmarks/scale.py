"""Search and the review page on archives of SYNTHETIC rows: blends of real frames' embeddings, with noise. For Linux.

The largest needs 6 GB of disk.
"""

import json
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np
import pyarrow as pa
from footprint import measure
from inputs import KINDS, arguments, files, machine

import marsight
from marsight.archive.rows import SCHEMA, embeddings_of, rescored
from marsight.archive.store import PART_ROWS, Store

ROWS, QUERIES, WANTED = 2_000_000, 50, 10


def blends(real, count, generator):
    first, second = real[generator.integers(len(real), size=(2, count))]
    share = generator.random((count, 1), np.float32) / 2
    return (
        first + share * (second - first) + 0.3 * real.std(axis=0) * generator.standard_normal(first.shape, np.float32)
    )


def synthesize(folder, parts, real, rows):
    store, generator = Store(folder), np.random.default_rng(0)
    with store.locked(wait=False):
        store.create(parts)
        for number, start in enumerate(range(0, rows, PART_ROWS)):
            ids = np.arange(start, min(rows, start + PART_ROWS))
            names, vectors = [f"synthetic-{row}" for row in ids], blends(real, len(ids), generator)
            given = {"path": names, "exposure": names, "id": ids, "sol": ids * 4000 // rows, "bytes": 10**5 + 0 * ids}
            given |= {"area": generator.choice(["safe", "report", "dangerous"], len(ids))}
            given |= {"embedding": pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])}
            table = pa.table({name: given.get(name, pa.nulls(len(ids))) for name in SCHEMA.names}).cast(SCHEMA)
            store.write(number, rescored(table, parts.scene), store.manifest.model)
    with marsight.open_archive(folder):
        return folder


def timed(function, inputs):
    answers, times = [], []
    for value in inputs:
        start = time.perf_counter()
        answers.append(function(value))
        times.append(1000 * (time.perf_counter() - start))
    return answers, median(times), int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def ours(folder, queries, **filters):
    with marsight.open_archive(folder) as archive:
        return timed(lambda query: {hit.id for hit in archive.near(query, WANTED, **filters)}, queries)


def exact(folder, queries):
    """With every direction already in memory."""
    store = Store(folder)
    centre = np.float32(store.manifest.centre)
    directions = np.empty((ROWS, len(centre)), np.float32)
    for number in store.parts():
        offsets = embeddings_of(store.read(number)) - centre
        directions[number * PART_ROWS :][:PART_ROWS] = offsets / np.linalg.norm(offsets, axis=1, keepdims=True)
    return timed(lambda query: set(np.argpartition(directions @ (query - centre), -WANTED)[-WANTED:].tolist()), queries)


def alone(function, *values, **options):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *values, **options).result()


def page_times(folder):
    from fastapi.testclient import TestClient

    from marsight.review import create_app

    with marsight.open_archive(folder) as archive, TestClient(create_app(archive), "http://127.0.0.1") as client:
        views = ("", "scene=rocks&verdict=report", "first_sol=1000&last_sol=1400", "order=newest", "like=5")
        return {
            view or "least sure": timed(
                lambda ask: json.loads(client.get(ask).raise_for_status().text), [f"/frames?{view}"] * 21
            )[1]
            for view in views
        }


def main():
    options = arguments(__doc__)
    model = marsight.load(options.model)
    with tempfile.TemporaryDirectory() as scratch:
        images = files(next(iter(KINDS)), 2000, options.data, scratch)
        images += sorted(options.data.glob("msl-v*/*/*.[jJ][pP][gG]"))[::3] if options.data else []
        real = np.array([embedding for _, embedding in model.embed(images)])
        folders = {
            rows: synthesize(Path(scratch, str(rows)), model.parts, real, rows) for rows in (1000, 100_000, ROWS)
        }
        queries = blends(real, QUERIES, np.random.default_rng(1))
        truth, slow, large = alone(exact, folders[ROWS], queries)
        found, fast, small = alone(ours, folders[ROWS], queries)
        recall = np.mean([len(one & other) / WANTED for one, other in zip(truth, found, strict=True)])
        print(f"{machine()}; {ROWS:,} synthetic rows\n")
        print(f"| | A query | Peak memory | Recall at {WANTED} |\n|---|---|---|---|")
        print(f"| Exact numpy scan | {slow:.0f} ms | {large:.0f} MiB | 1 |")
        print(f"| marsight | {fast:.0f} ms | {small:.0f} MiB | {recall:.3f} |")
        _, fast, small = alone(ours, folders[ROWS], queries)
        print(f"| The same queries again, from the system's file cache | {fast:.0f} ms | {small:.0f} MiB | |")
        _, fast, small = alone(ours, folders[ROWS], queries[:9], first_sol=100, last_sol=200, verdict="safe")
        print(f"| The same, among 1% of the rows | {fast:.0f} ms | {small:.0f} MiB | |\n")
        print(f"| | {' | '.join(f'{rows:,} rows' for rows in folders)} |\n|---|---|---|---|")
        pages = [page_times(folder) for folder in folders.values()]
        for view in pages[0]:
            print(f"| Page: {view} | {' | '.join(f'{times[view]:.1f} ms' for times in pages)} |", flush=True)
        for ask in (["--like", images[0]], ["--novel", "--sol", "3990:"], ["--budget", "5MB", "--sol", "3990:"]):
            runs = [measure([sys.executable, "-m", "marsight", "search", folder, *ask]) for folder in folders.values()]
            print(
                f"| search {ask[0]} | {' | '.join(f'{seconds:.1f} s, {peak:.0f} MiB' for peak, seconds in runs)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
