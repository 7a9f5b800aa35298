"""marsight review."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from marsight.cli.options import ArchiveArgument
from marsight.progress import progress_bar


def review(
    archive: ArchiveArgument,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1; 0 takes any that is free.")] = 8765,
    export: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Only write the labels, as DIR/labels.csv.")
    ] = None,
) -> None:
    """Open a local page to look through an archive, label frames and learn from the labels."""
    from marsight.archive import open_archive
    from marsight.archive.labels import Labels
    from marsight.archive.learning import labelled_samples
    from marsight.datasets.labelled import write_label_file
    from marsight.review import create_app, serve

    with open_archive(archive, progress_bar) as opened:
        if export is None:
            serve(create_app(opened), port, lambda address: print(f"Open {address} (Ctrl-C stops)"))
        else:
            file = export if export.suffix.lower() == ".csv" else export / "labels.csv"
            write_label_file(file, samples := labelled_samples(opened))
            print(f"{len(samples)} labels are in {file}")
            if waiting := len(Labels(opened.store).current()) - len(samples):
                print(
                    f"{waiting} more are left out, since their pictures have gone or cannot be read.", file=sys.stderr
                )
            if samples[0].split is None:
                print("They have no val part, which train needs: label each class on several sols.", file=sys.stderr)
            if gone := sum(not sample.path.exists() for sample in samples):
                print(f"{gone} of their images have gone. If they moved, index them again first.", file=sys.stderr)
