"""report.html: one file that needs no network, written a frame at a time."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from marsight.files import staged
from marsight.report.masks import COLOURS
from marsight.report.templating import template
from marsight.runtime.model import Model


def picture_side(frames: int) -> int:
    """Pictures shrink as the job grows, which holds the page near 50 MB. Past 70,000 frames there are none."""
    side = min(384, int(13_000 / math.sqrt(max(frames, 1))))
    return side if side >= 49 else 0


@contextmanager
def page_writer(path: Path, model: Model, title: str) -> Iterator[Callable[[Mapping[str, Any]], object]]:
    """Yield a function that adds one frame."""
    page = template("marsight.report", "page.html").render(
        title=title, model=model.parts.name, limits=model.parts.area, colours=COLOURS
    )
    before, after = page.split("<!-- frames -->")
    with staged(path) as partial, partial.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.write(before)
        yield lambda frame: file.write(f"{htmlsafe_json_dumps(frame)}\n")
        file.write(after)
