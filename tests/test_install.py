"""What a user gets from a wheel or a git URL."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests import fakes

PROJECT = Path(__file__).parent.parent
# Runs the command line as a base install would, and ends the process at any use of a socket.
BASE_INSTALL = """
import os, sys
sys.path.insert(0, sys.argv.pop(1))
absent = "torch torchvision timm lightning sklearn scipy matplotlib onnx pooch requests yaml"
absent += " dask distributed duckdb faiss fastapi pyarrow uvicorn vicar"
sys.modules.update(dict.fromkeys(absent.split()))
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
import marsight.cli
assert marsight.__file__.startswith(sys.path[0])
marsight.cli.main()
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=PROJECT, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    start = [sys.executable, "-c", BASE_INSTALL, folder / "site"]
    return lambda *arguments: subprocess.run([*start, *arguments], cwd=folder, capture_output=True, text=True)


def test_a_git_url_installs_the_command_with_its_models_and_types(tmp_path):
    source = shutil.copytree(PROJECT / "src", tmp_path / "repository" / "src").parent
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(PROJECT / name, source)
    for line in ("init -q", "add -A", "-c user.name=test -c user.email=test@example.invalid commit -qm all"):
        subprocess.run(["git", *line.split()], cwd=source, check=True)
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, f"git+{source.as_uri()}"], check=True)
    assert (tmp_path / "site" / "marsight" / "py.typed").exists()
    line = [sys.executable, "-c", BASE_INSTALL, tmp_path / "site", "demo"]
    assert "synthetic-dunes.png" in subprocess.run(line, cwd=tmp_path, capture_output=True, text=True).stdout


def test_the_demo_runs_without_torch_or_a_connection(run):
    done = run("demo")
    assert done.returncode == 0, done.stderr
    assert "synthetic-dunes.png" in done.stdout


def test_adapting_and_a_traverse_need_no_torch_either(run, tmp_path):
    for kind, name in enumerate("ab"):
        fakes.save(tmp_path / "examples" / name / "1.png", fakes.pattern(kind, 0))
    data = fakes.sand_fields(tmp_path / "fields", sites=[8])
    for done in (
        run("adapt", tmp_path / "examples", "--out", "mine"),
        run("traverse", "--data", data, "--model", "mine", "--out", "drive"),
    ):
        assert done.returncode == 0, done.stderr


def test_a_vicar_file_gets_a_row_that_says_how_to_read_it(run, tmp_path):
    (tmp_path / "a.vic").write_bytes(b"LBLSIZE=100 ")
    done = run("analyze", tmp_path)
    assert done.returncode == 1
    assert "pip install rms-vicar" in done.stdout


@pytest.mark.parametrize(
    ("line", "extra"),
    [
        ("train onboard --data . --out model", "train"),
        ("export onboard --out model --int8", "train"),
        ("index . --out archive", "archive"),
        ("search archive", "archive"),
        ("review archive", "archive"),
    ],
)
def test_a_command_that_needs_an_extra_says_how_to_get_it(run, line, extra):
    done = run(*line.split())
    assert done.returncode == 2
    assert f"-m pip install 'marsight[{extra}]'" in done.stderr
