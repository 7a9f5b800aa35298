"""How long work reports its progress without knowing who listens."""

from collections.abc import Iterable, Sized
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Track(Protocol):
    """Passes items through and shows how far they have got."""

    def __call__(self, items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]: ...


def silent(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    return items


def progress_bar(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """A bar on standard error that appears once the work has taken a second. A log gets a line a minute."""
    import sys
    import time

    total = len(items) if isinstance(items, Sized) else total
    remaining, done = iter(items), 0
    patience = 1 if sys.stderr.isatty() else 60
    since = time.monotonic()
    for item in remaining:
        yield item
        done += 1
        if time.monotonic() - since > patience:
            if sys.stderr.isatty():
                break
            print(f"{description}: {done} of {total or '?'}", file=sys.stderr, flush=True)
            since = time.monotonic()
    else:
        return

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(description, total=total, completed=done)
        for item in remaining:
            yield item
            bar.advance(task)
