"""results.json and report.html, which show the same tables and claims."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from marsight.experiments.claims import RULES, Claim
from marsight.files import staged
from marsight.report.templating import template


@dataclass(frozen=True)
class Cell:
    ours: float | str | None
    paper: float | str | None = None
    interval: Sequence[float] | None = None


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    rows: dict[str, dict[str, Cell]]
    """By row and column."""


@dataclass(frozen=True)
class Figure:
    file: str
    caption: str


@dataclass(frozen=True)
class Report:
    title: str
    notes: Sequence[str]
    claims: Sequence[Claim]
    tables: dict[str, Table]
    figures: Sequence[Figure]

    def write(self, out: Path, measured: dict[str, Any]) -> dict[str, Any]:
        results = json.dumps(measured | asdict(self), indent=1)
        page = template("marsight.experiments", "report.html").render(report=self, rules=RULES, number=_number)
        for name, text in (("results.json", results), ("report.html", page)):
            with staged(out / name) as partial:
                partial.write_text(f"{text}\n", "utf-8", "backslashreplace")
        return dict(json.loads(results))


def _number(value: float | str | None) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) < 2 else f"{value:.2f}"
    return "\N{EN DASH}" if value is None else str(value)
