"""marsight dataset: the tools that build a labelled set."""

import sys
from collections import Counter
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from marsight.cli.options import FormatOption, SetOption, SummaryFormat
from marsight.cli.printing import print_csv, print_summary
from marsight.errors import DataError
from marsight.files import check_new
from marsight.progress import progress_bar

app = typer.Typer(no_args_is_help=True, help="Download, curate, split and check labelled sets.")

Data = Annotated[Path, typer.Argument(metavar="DATA", help="A label file, or a folder of images or of classes.")]
Out = Annotated[Path | None, typer.Option(metavar="CSV", help="The label file to write. It must not exist yet.")]
Classes = Annotated[str | None, typer.Option(metavar="A,B,...", help="The classes allowed; any other is an error.")]


class By(StrEnum):
    sol = "sol"
    site = "site"


def _names(classes: str | None) -> list[str] | None:
    return [name.strip() for name in classes.split(",")] if classes else None


@app.command()
def download(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="msl-v2.1, msl-v1 or ai4mars.")],
    out: Annotated[Path, typer.Option(metavar="ROOT", help="The data root.")] = Path("data"),
    url: Annotated[str | None, typer.Option(help="A mirror of one set's zip file, in place of its DOI.")] = None,
    checksum: Annotated[str | None, typer.Option(help="The zip file's, such as md5:... or sha256:...")] = None,
) -> None:
    """Fetch public sets by their DOI. Run it again to go on after an interruption."""
    from marsight.datasets import download as public

    if (url or checksum) and len(names) > 1:
        raise typer.BadParameter("--url and --checksum are for one set at a time")
    for name in map(str.lower, names):
        print(public.download(name, out, url=url, checksum=checksum, track=progress_bar))
        print(f"{name}: {public.PUBLIC_SETS[name].credit}; doi:{public.PUBLIC_SETS[name].doi}", file=sys.stderr)


@app.command()
def curate(
    data: Data,
    out: Out = None,
    per_sol: Annotated[int, typer.Option(min=0, help="Frames of one class from one sol; 0 for any number.")] = 2,
    only: SetOption = None,
    classes: Classes = None,
    form: FormatOption = SummaryFormat.table,
) -> None:
    """List the frames to drop, and why: copies, versions, blank and tiny frames, a sol's excess. Deletes nothing."""
    from marsight.datasets import curation
    from marsight.datasets.labelled import write_label_file
    from marsight.datasets.layouts import open_one

    if out:
        check_new(out, DataError)
    samples = open_one(data, only, _names(classes), unlabelled=True).samples
    outcome = curation.curate(samples, per_sol=per_sol, track=progress_bar)
    if out:
        write_label_file(out, outcome.kept)
    causes = Counter(entry.cause for entry in outcome.dropped)
    dropped = [{"file": str(item.sample.path), "cause": item.cause, "detail": item.detail} for item in outcome.dropped]
    if form is SummaryFormat.csv:
        print_csv(("file", "cause", "detail"), (row.values() for row in dropped))
    else:
        print_summary(
            {"frames": len(samples), "kept": len(outcome.kept), "causes": dict(causes), "dropped": dropped}, form
        )
    raise typer.Exit(1 if causes["unreadable"] else 0)


@app.command()
def split(
    data: Data,
    out: Out = None,
    check: Annotated[bool, typer.Option("--check", help="Check the split that DATA has. A leak exits with 1.")] = False,
    by: Annotated[By, typer.Option(case_sensitive=False, help="What must stay on one side.")] = By.sol,
    val: Annotated[float, typer.Option(help="The share of sols or sites, the last ones, for validation.")] = 0.2,
    test: Annotated[float, typer.Option(help="The share of frames for testing.")] = 0.2,
    block: Annotated[int, typer.Option(min=1, help="Draw the test part in runs of this many sols or sites.")] = 1,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    only: SetOption = None,
    classes: Classes = None,
    form: FormatOption = SummaryFormat.table,
) -> None:
    """Split a set by sol or site into train, val and test, or check its split for leaks."""
    from marsight.datasets.labelled import write_label_file
    from marsight.datasets.layouts import open_one
    from marsight.datasets.splitting import find_leaks, split_samples
    from marsight.datasets.stats import Stats

    if check == (out is not None):
        raise typer.BadParameter("give either --out, to make a split, or --check")
    dataset = open_one(data, only, _names(classes), unlabelled=True)
    if out:
        samples = split_samples(dataset.samples, by.value, val=val, test=test, block=block, seed=seed)
        write_label_file(out, samples)
    elif len(dataset.splits) < 2:
        raise DataError(f'{data} has no split to check: it needs a "split" column with two or more of train, val, test')
    else:
        samples = list(dataset.samples)
    leaks = [{"leak": leak} for leak in find_leaks(samples, by.value)]
    print_summary({"leaks_found": len(leaks), "splits": Stats.of(samples).splits, "leaks": leaks}, form)
    raise typer.Exit(1 if leaks else 0)


@app.command()
def agreement(
    first: Annotated[Path, typer.Argument(metavar="FIRST", help="A label file.")],
    second: Annotated[Path, typer.Argument(metavar="SECOND", help="Other labels of the same frames.")],
    classes: Classes = None,
    form: FormatOption = SummaryFormat.table,
) -> None:
    """Cohen's kappa, the confusion between two label files, and the frames in dispute."""
    from marsight.evaluation.agreement import compare_labels

    print_summary(asdict(compare_labels(first, second, _names(classes))), form)


@app.command()
def stats(
    data: Data,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the counts to a PNG, SVG or PDF.")] = None,
    only: SetOption = None,
    classes: Classes = None,
    form: FormatOption = SummaryFormat.table,
) -> None:
    """Count a set's frames by class, split, camera and sol."""
    from marsight.datasets.layouts import open_one
    from marsight.datasets.stats import Stats, plot_stats

    counts = Stats.of(open_one(data, only, _names(classes), unlabelled=True).samples)
    if plot:
        plot_stats(counts, plot)
    print_summary(asdict(counts) | ({"sols": counts.sol_ranges()} if form is SummaryFormat.table else {}), form)
