"""What a set holds: counts by class, split, camera and sol."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from marsight.datasets.sample import Sample
from marsight.errors import DataError
from marsight.files import check_new, staged

Tally = dict[str, dict[str, int]]
"""A split, camera or sol -> class -> count."""
UNKNOWN = "unknown"


@dataclass(frozen=True)
class Stats:
    frames: int
    classes: dict[str, int]
    splits: Tally
    cameras: Tally
    sols: Tally

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> Self:
        def tally(key: Callable[[Sample], str | int | None]) -> Tally:
            counts: dict[str | int | None, Counter[str]] = defaultdict(Counter)
            for sample in samples:
                counts[key(sample)][sample.label or "unlabelled"] += 1
            order = sorted(counts, key=lambda value: (value is None, value))
            return {UNKNOWN if value is None else str(value): dict(sorted(counts[value].items())) for value in order}

        classes = tally(lambda _: None).get(UNKNOWN, {})
        return cls(len(samples), classes, tally(lambda s: s.split), tally(lambda s: s.camera), tally(lambda s: s.sol))

    def sol_ranges(self, most: int = 30) -> Tally:
        """`sols` in ranges of 1, 10, 100 or more, the narrowest that give at most `most` rows."""
        width = 1
        while len({int(sol) // width for sol in self.sols if sol != UNKNOWN}) > most:
            width *= 10
        ranges: dict[str, Counter[str]] = defaultdict(Counter)
        for sol, counts in self.sols.items():
            first = 0 if sol == UNKNOWN else int(sol) // width * width
            ranges[sol if sol == UNKNOWN or width == 1 else f"{first}-{first + width - 1}"].update(counts)
        return {sols: {name: counts[name] for name in self.classes} for sols, counts in ranges.items()}


def plot_stats(stats: Stats, path: Path) -> None:
    """One row for each class: its frames by camera, and by sol. The extension chooses the format."""
    from matplotlib import colormaps
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 1.6 + 0.4 * len(stats.classes)), layout="constrained")
    if path.suffix.lower().lstrip(".") not in figure.canvas.get_supported_filetypes():
        raise DataError(f"{path} must end in a picture's extension, such as .png, .svg or .pdf")
    check_new(path, DataError)
    by_camera, by_sol = figure.subplots(1, 2, sharey=True, width_ratios=(2, 3))
    rows = range(len(stats.classes))
    filled = [0] * len(rows)
    for index, (camera, counts) in enumerate(stats.cameras.items()):
        widths = [counts.get(name, 0) for name in stats.classes]
        shade = colormaps["cividis"](index / max(len(stats.cameras) - 1, 1))
        by_camera.barh(rows, widths, left=filled, label=_plain(camera), color=shade, edgecolor="white")
        filled = [start + width for start, width in zip(filled, widths, strict=True)]
    for row, name in enumerate(stats.classes):
        counts = {sol: tally[name] for sol, tally in stats.sols.items() if sol != UNKNOWN and name in tally}
        by_sol.scatter(
            list(map(int, counts)), [row] * len(counts), [12 * n for n in counts.values()], "#0072B2", alpha=0.3
        )
    by_camera.set_yticks(rows, [f"{_plain(name)} ({count})" for name, count in stats.classes.items()])
    by_camera.set_xlabel("Frames")
    by_sol.set_xlabel("Sol (a dot's area is its number of frames)")
    by_camera.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=6, frameon=False)
    with staged(path) as partial:
        figure.savefig(partial, dpi=150)


def _plain(text: str) -> str:
    """Matplotlib reads text between dollar signs as a formula."""
    return text.replace("$", r"\$")
