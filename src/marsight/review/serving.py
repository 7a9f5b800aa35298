"""Listen on this machine alone, and answer only the page's own requests."""

import socket
from collections.abc import Awaitable, Callable

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse

from marsight.errors import ArchiveError

_HOST = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'self'; "
    "connect-src 'self'; frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


async def own_page_only(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    """Another site's page can send requests here, and can point a name of its own at this address."""
    host = request.headers.get("host", "")
    if (
        host.partition(":")[0] not in (_HOST, "localhost")
        or request.headers.get("origin", f"http://{host}") != f"http://{host}"
        or request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    ):
        return JSONResponse({"detail": "refused: open the printed address yourself, not from another site"}, 403)
    response = await answer(request)
    response.headers.update(_HEADERS)
    return response


def serve(app: FastAPI, port: int, announce: Callable[[str], object]) -> None:
    """Run until interrupted. `announce` is given the address. Port 0 takes any that is free."""
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        raise ArchiveError(f"port {port} cannot be used ({error.strerror}); choose another with --port") from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        announce(f"http://{_HOST}:{listener.getsockname()[1]}/")
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
