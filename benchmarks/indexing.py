"""`marsight index` against `marsight analyze` on the same files, and a second run on the unchanged folder."""

import sys
import tempfile
from pathlib import Path

from footprint import linked, measure
from inputs import KINDS, arguments, files, machine


def main():
    options = arguments(__doc__)
    marsight, shared = [sys.executable, "-m", "marsight"], ["--model", options.model, "--threads", options.threads]
    small, _, large = KINDS
    print(f"{machine()}\n\n| Input | analyze | index | Its throughput | Again, unchanged |\n|---|---|---|---|---|")
    for kind, count in ((small, 10), (small, 5_000), (small, 20_000), (large, 3_000)):
        with tempfile.TemporaryDirectory() as scratch:
            folder = linked(files(kind, count, options.data, scratch), Path(scratch, "images"))
            _, plain = measure([*marsight, "analyze", folder, "--format", "jsonl", *shared])
            index = [*marsight, "index", folder, "--out", Path(scratch, "archive"), *shared]
            (peak, first), (_, second) = measure(index), measure(index)
            size = sum(file.stat().st_size for file in Path(scratch, "archive").rglob("*") if file.is_file())
        print(
            f"| {count:,} of {kind} | {plain:.1f} s | {first:.1f} s, {peak:.0f} MiB, {size / 1e6:.0f} MB on disk "
            f"| {plain / first:.2f}x | {second:.1f} s, {second / first:.2f} of the first |",
            flush=True,
        )


if __name__ == "__main__":
    main()
