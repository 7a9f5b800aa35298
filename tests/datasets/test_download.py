import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
import requests

from marsight import DataError
from marsight.datasets import download as public
from marsight.datasets.layouts import open_one
from tests import fakes


class Repository(BaseHTTPRequestHandler):
    """Answers as doi.org and Zenodo do. `server.plan` says how many bytes each request gets, or gives its status."""

    def do_GET(self):
        server, body = self.server, b""
        if "/api/records/" in self.path:
            file = {"key": "msl-labeled-data-set-v2.1.zip", "checksum": server.checksum}
            body = json.dumps({"files": [file | {"links": {"self": "https://zenodo.org/set.zip"}}]}).encode()
        if not self.path.endswith(".zip"):
            return self.answer(200, body, len(body))
        asked = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        start, step = asked if server.ranges else 0, server.plan.pop(0) if server.plan else None
        server.starts.append(asked)
        if step in (404, 503):
            return self.answer(step, b"", 0)
        return self.answer(206 if server.ranges else 200, server.archive[start:][:step], len(server.archive) - start)

    def answer(self, status, body, length):
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Every request goes to this loopback server, whatever its address."""
    release = fakes.msl_v2(tmp_path / "source" / "msl-labeled-data-set-v2.1")
    (release / "padding").write_bytes(np.random.default_rng(0).bytes(400_000))
    server = ThreadingHTTPServer(("127.0.0.1", 0), Repository)
    server.archive = Path(shutil.make_archive(tmp_path / "set", "zip", release.parent)).read_bytes()
    server.checksum = f"md5:{hashlib.md5(server.archive).hexdigest()}"
    server.plan, server.starts, server.ranges = [], [], True
    get = requests.get

    def on_loopback(url, **options):
        response = get(f"http://127.0.0.1:{server.server_port}/{url.partition('//')[2]}", **options)
        response.url = url.replace("doi.org/10.5281/zenodo.", "zenodo.org/records/")
        return response

    monkeypatch.setattr(requests, "get", on_loopback)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(public.time, "sleep", lambda _: None)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_set_is_fetched_by_its_doi_once(server, command, tmp_path):
    for _ in range(2):
        run = command("dataset", "download", "msl-v2.1", "--out", tmp_path / "data")
        assert (run.code, server.starts) == (0, [0])
    assert "CC BY 4.0" in run.err
    assert len(open_one(tmp_path / "data" / "msl-v2.1").samples) == 12


@pytest.mark.parametrize(("ranges", "starts"), [(True, [0, 65536, 65536, 131072]), (False, [0, 65536, 65536, 65536])])
def test_a_broken_connection_is_taken_up_where_it_broke(server, tmp_path, ranges, starts):
    server.plan, server.ranges = [65536, 503, 65536], ranges
    assert open_one(public.download("msl-v2.1", tmp_path)).name == "msl-v2.1"
    assert server.starts == starts


def test_a_second_run_keeps_what_the_first_had_fetched(server, tmp_path):
    server.plan = [65536, 404]
    with pytest.raises(DataError, match="run this again"):
        public.download("msl-v2.1", tmp_path)
    assert not (tmp_path / "msl-v2.1").exists()
    public.download("msl-v2.1", tmp_path)
    assert server.starts == [0, 65536, 65536]


def test_a_file_with_another_checksum_is_refused(server, tmp_path):
    server.checksum = "md5:" + "0" * 32
    with pytest.raises(DataError, match="not as published"):
        public.download("msl-v2.1", tmp_path)
    assert not (tmp_path / "msl-v2.1").exists()


def test_a_folder_that_is_in_the_way_is_left_alone(server, tmp_path):
    mine = fakes.save(tmp_path / "msl-v2.1" / "mine.png", fakes.ground())
    with pytest.raises(DataError, match="move it away"):
        public.download("msl-v2.1", tmp_path)
    assert mine.exists()
