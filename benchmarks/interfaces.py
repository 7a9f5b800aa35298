"""Each kind of input through Python, the commands and the two pages, on few files and many. For Linux."""

import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import pyvips
from footprint import linked, peak_and_seconds
from inputs import arguments, machine
from playwright.sync_api import sync_playwright

import marsight

MARSIGHT = [sys.executable, "-m", "marsight"]
KINDS = {
    "Thumbnail": "products/raw_msl/*I01_DXXX.jpg",
    "Mastcam JPEG": "products/raw_msl/0193MR*",
    "16-bit PDS": "products/pds3/1p3[27]*.img",
    "Mastcam-Z PNG": "products/raw_m2020/ZL0*.png",
    "Panorama": "marsscapes/images/*",
}
FEW = 10
DRAWN = "(count) => [...document.querySelectorAll('article img')].filter((image) => image.complete).length >= count"


def python_milliseconds(model, paths):
    def one(path):
        start = time.perf_counter()
        assert next(model.analyze(path)).mask is not None
        return 1000 * (time.perf_counter() - start)

    return median(map(one, islice(cycle(paths), 100)))


def page_seconds(address, frames):
    """Until the first page of frames is drawn."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(bypass_csp=True).new_page()
        start = time.perf_counter()
        page.goto(address)
        page.wait_for_function(DRAWN, arg=min(frames, 48))
        return f"{time.perf_counter() - start:.1f} s"


def review_seconds(archive):
    with marsight.open_archive(archive) as opened:
        frames = len(opened.find(48))
    with subprocess.Popen([*MARSIGHT, "review", archive, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            return page_seconds(server.stdout.readline().split()[1], frames)
        finally:
            server.terminate()


def through_the_commands(paths, count):
    with tempfile.TemporaryDirectory() as scratch:
        images = linked(islice(cycle(paths), count), Path(scratch, "images"))
        out, archive = Path(scratch, "out"), Path(scratch, "archive")
        lines = (["analyze", images], ["analyze", images, "--out", out], ["index", images, "--out", archive])
        cells = [peak_and_seconds([*MARSIGHT, *line]) for line in lines]
        return [*cells, page_seconds((out / "report.html").as_uri(), count), review_seconds(archive)]


def largest_panorama(source):
    """A real one, enlarged to 20992x10496."""
    image = pyvips.Image.new_from_file(source)
    image = image.resize(20992 / image.width, vscale=10496 / image.height, kernel="linear")
    print("\n| 20992x10496 | analyze | With --out |\n|---|---|---|")
    for name, options in {"x.jpg": {}, "x.png": {"compression": 1}, "x.tif": {"compression": "deflate"}}.items():
        with tempfile.TemporaryDirectory() as scratch:
            image.write_to_file(file := Path(scratch, name), **options)
            cells = (peak_and_seconds([*MARSIGHT, "analyze", file, *more]) for more in ([], ["--out", scratch]))
            print(f"| {file.suffix} | {' | '.join(cells)} |", flush=True)


def main():
    options, model = arguments(__doc__, files=1000), marsight.load()
    print(f"{machine()}\n\n| Input | Python, a frame | Files | analyze | With --out | index | Report | Review |")
    print("|---" * 8 + "|")
    for kind, pattern in KINDS.items():
        paths = sorted(options.data.resolve().glob(pattern))
        for count, first in ((FEW, f"{kind} | {python_milliseconds(model, paths):.1f} ms"), (options.files, " | ")):
            print(f"| {first} | {count:,} | {' | '.join(through_the_commands(paths, count))} |", flush=True)
    largest_panorama(paths[0])


if __name__ == "__main__":
    main()
