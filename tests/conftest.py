import os
import sys
from pathlib import Path
from typing import NamedTuple

import hypothesis
import pytest

import marsight
from marsight import cli, demo

hypothesis.settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_root():
    root = os.environ.get("MARSIGHT_DATA")
    if not root:
        pytest.skip("needs real rover data: set MARSIGHT_DATA to a data root")
    return Path(root)


@pytest.fixture(scope="session")
def model():
    return marsight.load()


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    """The demo's synthetic scenes, by name."""
    paths = demo.render_scenes(tmp_path_factory.mktemp("scenes"))
    return {path.stem.removeprefix("synthetic-"): path for path in paths}


class Run(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def command(capsys, monkeypatch):
    """Run the command line in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["marsight", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return Run(stop.value.code, *capsys.readouterr())

    return run
