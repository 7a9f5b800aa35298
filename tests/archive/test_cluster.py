"""On a real scheduler and workers, all on loopback."""

import json
import subprocess
import sys
import time

import pandas as pd
import pytest

import marsight
from marsight.archive import indexing
from tests import fakes


@pytest.fixture
def cluster(tmp_path):
    def start(*arguments):
        line = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        line += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", tmp_path / "scheduler.json"]
        return subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.DEVNULL)

    workers = [start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
    scheduler = start("scheduler", "--port", "0")
    try:
        for _ in range(600):
            time.sleep(0.1)
            if (file := tmp_path / "scheduler.json").exists() and file.read_text().endswith("}"):
                break
        yield json.loads(file.read_text())["address"], workers
    finally:
        for process in (*workers, scheduler):
            process.kill(), process.wait()


def test_losing_a_worker_midway_gives_the_rows_of_a_local_run(tmp_path, cluster, monkeypatch):
    from distributed import Client

    address, workers = cluster
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, 60)
    fakes.mission(tmp_path / "images", sols=30), (tmp_path / "images" / "empty.jpg").touch()
    monkeypatch.setattr(indexing, "_BATCH", 4)

    def kill_midway(batches, description, total=None):
        for number, batch in enumerate(batches):
            if description.startswith("Indexing") and number == 3:
                workers[0].kill()
            yield batch

    marsight.index(tmp_path / "images", tmp_path / "spread", scheduler=address, track=kill_midway)
    marsight.index(tmp_path / "images", tmp_path / "local")
    assert workers[0].poll() == -9
    spread, local = (pd.read_parquet(tmp_path / name).drop(columns="indexed") for name in ("spread", "local"))
    assert len(local) == 91
    pd.testing.assert_frame_equal(spread, local)
