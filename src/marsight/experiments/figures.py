"""Curves, confusion matrices and sheets of frames, as PNG files at 600 DPI."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import MaxNLocator

from marsight.arrays import Bytes
from marsight.evaluation.scores import Table
from marsight.experiments.report import Figure
from marsight.files import staged
from marsight.training.loop import History

DPI = 600


@dataclass(frozen=True)
class Figures:
    out: Path
    made: list[Figure] = field(default_factory=list)

    @contextmanager
    def _panels(
        self, name: str, caption: str, count: int, columns: int, size: tuple[float, float]
    ) -> Iterator[list[Axes]]:
        columns = min(count, columns)
        rows = math.ceil(count / columns)
        with matplotlib.rc_context({"font.size": 7, "axes.titlesize": 7, "text.parse_math": False}):
            canvas = Canvas((size[0] * columns, size[1] * rows), layout="constrained")
            yield [canvas.add_subplot(rows, columns, index + 1) for index in range(count)]
            with staged(self.out / "figures" / f"{name}.png") as partial:
                canvas.savefig(partial, format="png", dpi=DPI, pil_kwargs={"compress_level": 3})
        self.made.append(Figure(f"figures/{name}.png", caption))

    def curves(
        self, name: str, caption: str, panels: Mapping[str, Mapping[str, tuple[History, str]]], columns: int
    ) -> None:
        """Each panel's lines by their labels: a history, and the figure in it to draw."""
        with self._panels(name, caption, len(panels), columns, (2.3, 1.8)) as axes:
            for ax, (title, lines) in zip(axes, panels.items(), strict=True):
                for label, (history, key) in lines.items():
                    ax.plot(range(1, len(history) + 1), [row[key] for row in history], ".-", ms=2, lw=1, label=label)
                ax.set(title=title, xlabel="epoch")
                ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
                ax.legend(frameon=False)

    def confusions(self, name: str, caption: str, tables: Mapping[str, Table]) -> None:
        with self._panels(name, caption, len(tables), 3, (3, 2.7)) as axes:
            for ax, (title, table) in zip(axes, tables.items(), strict=True):
                counts = np.array([list(row.values()) for row in table.values()])
                shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
                ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
                for (row, column), count in np.ndenumerate(counts):
                    colour = "white" if shares[row, column] > 0.5 else "black"
                    ax.text(column, row, str(count), ha="center", va="center", color=colour, size=6)
                ax.set_yticks(range(len(table)), list(table))
                ax.set_xticks(range(counts.shape[1]), list(next(iter(table.values()))), rotation=35, ha="right")
                ax.set(title=title, xlabel="answer", ylabel="truth")

    def bars(self, name: str, caption: str, panels: Mapping[str, Mapping[str, Mapping[str, float]]]) -> None:
        """By panel, then series, then bar."""
        with self._panels(name, caption, len(panels), 2, (4, 2.4)) as axes:
            for ax, (title, series) in zip(axes, panels.items(), strict=True):
                for index, (label, values) in enumerate(series.items()):
                    places = np.arange(len(values)) + (index - (len(series) - 1) / 2) * 0.8 / len(series)
                    ax.bar(places, list(values.values()), 0.8 / len(series), label=label)
                    ax.set_xticks(range(len(values)), list(values), rotation=15)
                ax.set(title=title, ylim=(0, 1.15))
                ax.legend(frameon=False, ncols=len(series), loc="upper center")

    def sheet(self, name: str, caption: str, pictures: Sequence[tuple[str, Bytes]], columns: int) -> None:
        if pictures:
            with self._panels(name, caption, len(pictures), columns, (1.35, 1.55)) as axes:
                for ax, (title, picture) in zip(axes, pictures, strict=True):
                    ax.imshow(picture, interpolation="nearest")
                    ax.set_title(title, size=5)
                    ax.set_axis_off()
