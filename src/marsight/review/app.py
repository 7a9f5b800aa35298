"""The page's requests. A frame is only ever named by its id, so no request can reach a file that was not indexed."""

import os
import sqlite3
import threading
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from fastapi import Body, Depends, FastAPI, HTTPException, Path, Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse

from marsight.archive import Archive, Filters, Hit
from marsight.archive.catalog import Order
from marsight.archive.labels import Labels
from marsight.archive.learning import adapt_to_labels, labelled_rows, labelled_samples, stored_embeddings
from marsight.archive.rows import as_text, digest
from marsight.datasets.labelled import label_file_text
from marsight.errors import MarsightError
from marsight.report.masks import COLOURS
from marsight.report.pictures import page_pictures
from marsight.report.templating import template
from marsight.review.serving import own_page_only
from marsight.runtime.model import Analysis

PAGE_SIZE = 48
_MOST_ALIKE = 20 * PAGE_SIZE
FrameId = Annotated[int, Path(ge=0, lt=2**63)]


@dataclass
class _View:
    page: Annotated[int, Query(ge=0, le=10**6)] = 0
    order: Order = "least sure"
    like: Annotated[int | None, Query(ge=0, lt=2**63)] = None
    labelled: bool | None = None


def create_app(archive: Archive) -> FastAPI:
    app, labels = FastAPI(openapi_url=None), Labels(archive.store)
    app.middleware("http")(own_page_only)
    one_query = threading.Lock()

    def refuse(_: Request, error: Exception) -> Response:
        return JSONResponse({"detail": as_text(str(error))}, 400 if isinstance(error, MarsightError) else 507)

    for fault in (MarsightError, OSError):
        app.add_exception_handler(fault, refuse)

    def row_of(frame: int) -> sqlite3.Row:
        archive.catalog.refresh()
        if (row := archive.catalog.by_id(frame)) is None:
            raise HTTPException(404, "the archive has no such frame")
        return row

    def file_of(frame: int) -> str:
        with one_query:
            return str(Hit.of(row_of(frame)).result.path)

    @app.get("/", response_class=HTMLResponse)
    def page() -> str:
        name = as_text(archive.store.folder.resolve().name)
        return template("marsight.review", "review.html").render(name=name, colours=COLOURS)

    @app.get("/review.js")
    def script() -> Response:
        text = "\n".join(template("marsight.review", name).render() for name in ("frame.js", "review.js"))
        return Response(text, media_type="text/javascript")

    @app.get("/summary")
    def summary() -> dict[str, Any]:
        with one_query:
            archive.catalog.refresh()
            kinds = {kind: list(counts.items()) for kind, counts in archive.catalog.kinds.items()}
        model = archive.model
        return {"kinds": kinds, "model": model.parts.name, "scenes": model.classes, "classes": labels.counts()}

    @app.get("/frames")
    def frames(view: Annotated[_View, Depends()], filters: Annotated[Filters, Depends()]) -> dict[str, Any]:
        start = view.page * PAGE_SIZE
        wanted = start + PAGE_SIZE + 1

        def keep(exposure: str) -> bool:
            return view.labelled in (None, exposure in given)

        with one_query:
            given = {row["exposure"]: name for _, name, row in labelled_rows(archive)}
            if view.like is None:
                hits = archive.find(wanted, view.order, keep, **asdict(filters))
            else:
                if (example := row_of(view.like))["error"]:
                    raise HTTPException(400, "that file could not be read, so nothing is like it")
                (embedding,) = stored_embeddings(archive, [example["place"]]).values()
                alike = archive.near(embedding, min(wanted + len(given), _MOST_ALIKE), **asdict(filters))
                hits = [hit for hit in alike if keep(hit.exposure)]
        shown = hits[start:wanted]
        cards = [
            hit.to_dict()
            | {"id": str(hit.id), "path": as_text(str(hit.result.path)), "exposure": hit.exposure}
            | {"label": given.get(hit.exposure)}
            for hit in shown[:PAGE_SIZE]
        ]
        return {"frames": cards, "more": len(shown) > PAGE_SIZE}

    @app.get("/frames/{frame}/pictures")
    def pictures(frame: FrameId, side: Annotated[int, Query(ge=32, le=1024)] = 256) -> dict[str, str]:
        model = archive.model
        files = iter([file_of(frame)])

        def drawn(analysis: Analysis) -> dict[str, str]:
            error = analysis.result.error
            return {"unseen": as_text(error)} if error else page_pictures(analysis, model.parts.scene, side)

        return next(model.map(drawn, files), {})

    @app.put("/frames/{frame}/label")
    def label(frame: FrameId, name: Annotated[str | None, Body(embed=True)] = None) -> dict[str, Any]:
        with one_query:  # an exposure has one label, on whichever of its versions got it first
            hit = Hit.of(row_of(frame))
            twins = (file for file, _, row in labelled_rows(archive) if row["exposure"] == hit.exposure)
            saved = labels.set(next(twins, str(hit.result.path)), name, archive.model.classes)
        return {"label": saved, "classes": labels.counts()}

    @app.post("/undo")
    def undo() -> dict[str, Any]:
        file = labels.undo()
        with one_query:
            row = archive.catalog.by_id(digest(os.fsencode(file or "")))
        undone = {"path": file and as_text(file), "exposure": row and row["exposure"]}
        return undone | {"label": labels.current().get(file or ""), "classes": labels.counts()}

    @app.post("/adapt")
    def adapt(keep_classes: Annotated[bool, Body(embed=True)]) -> dict[str, str]:
        with one_query:
            card = adapt_to_labels(archive, keep_classes=keep_classes).parts.card
        folder = archive.store.model_folder(archive.store.manifest.model).resolve()
        return {"card": as_text(f"{card}\nThe model is in {folder}")}

    @app.get("/labels.csv")
    def export() -> Response:
        with one_query:
            return Response(label_file_text(labelled_samples(archive), None), media_type="text/csv")

    return app
