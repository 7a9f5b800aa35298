"""Peak memory of `marsight analyze` on few and many files, and the time from start to its first answer. For Linux."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from inputs import KINDS, arguments, files, machine

# A child's peak starts from its parent's size, so a small process does the measuring.
PEAK = (
    "import resource, subprocess, sys;"
    "assert subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT).returncode in (0, 1);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
)


def measure(command):
    """Peak MiB and seconds. Exit code 1 is a run in which some files failed."""
    start = time.perf_counter()
    peak = subprocess.run([sys.executable, "-c", PEAK, *map(str, command)], capture_output=True, check=True).stdout
    return float(peak), time.perf_counter() - start


def peak_and_seconds(command):
    return "{:.0f} MiB, {:.1f} s".format(*measure(command))


def seconds(command):
    start = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - start


def linked(paths, folder, *, numbered=True):
    folder.mkdir()
    for index, path in enumerate(map(Path, paths)):
        (folder / (f"{index:05d}_{path.name}" if numbered else path.name)).symlink_to(path)
    return folder


def main():
    options = arguments(__doc__)
    analyze = [sys.executable, "-m", "marsight", "analyze", "--model", options.model, "--threads", str(options.threads)]
    small = next(iter(KINDS))
    print(f"{machine()}\n\n| Input | Printed | With --out |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        jobs = {
            f"{count:,} of {small}": linked(files(small, count, options.data, scratch), Path(scratch, str(count)))
            for count in (10, 10_000)
        }
        if options.data:
            mixed = [path.resolve() for path in sorted(options.data.glob("products/*/*")) if path.suffix != ".VIC"]
            jobs["The mixed products: PDS, PNG, mosaics"] = linked(mixed, Path(scratch, "mixed"), numbered=False)
        for name, folder in jobs.items():
            with_out = peak_and_seconds([*analyze, folder, "--out", f"{folder}-out"])
            print(f"| {name} | {peak_and_seconds([*analyze, folder])} | {with_out} |", flush=True)

        commands = (
            [*analyze, *files(small, 1, options.data, scratch)],
            [sys.executable, "-c", "import onnxruntime, PIL.Image"],
        )
        ours, bare = map(median, zip(*([seconds(command) for command in commands] for _ in range(11)), strict=True))
    print(f"\nStart to first answer: {ours:.2f} s, {ours / bare:.1f}x `import onnxruntime, PIL.Image` ({bare:.2f} s)")


if __name__ == "__main__":
    main()
