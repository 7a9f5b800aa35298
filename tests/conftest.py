import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import hypothesis
import pytest
from playwright.sync_api import sync_playwright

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


@pytest.fixture(scope="module")
def tiny_networks():
    from tests import tiny

    with pytest.MonkeyPatch.context() as patch:
        tiny.install(patch.setitem)
        yield


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("needs Chromium or Chrome on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Open a page offline. A script error, or a request for any other file, fails the test."""
    page, faults = browser.new_context(offline=True).new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    yield lambda path: page.goto(path.as_uri()) and page
    page.close()
    assert faults == []
