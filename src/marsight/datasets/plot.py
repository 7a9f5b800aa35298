"""A set's counts as a picture."""

from pathlib import Path

from matplotlib import colormaps
from matplotlib.figure import Figure

from marsight.datasets.stats import UNKNOWN, Stats
from marsight.errors import DataError
from marsight.files import check_new, staged


def plot_stats(stats: Stats, path: Path) -> None:
    """One row for each class: its frames by camera, and by sol. The extension chooses the format."""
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
