"""Serves one page to this machine alone. It knows the page's questions only by name."""

import json
import logging
import os
import socket
from collections.abc import Callable, Mapping
from importlib import resources
from typing import Any, Protocol

import flask
import waitress
from werkzeug.exceptions import HTTPException

from zermelo.explore.queries import Query
from zermelo.model.errors import InputError, ZermeloError

HOST = "127.0.0.1"
MAX_REQUEST = 1 << 20  # bytes
_THREADS = 8
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
Answer = dict[str, Any]


class Page(Protocol):
    @property
    def questions(self) -> Mapping[str, Callable[[Query], Answer]]: ...

    def close(self) -> None: ...


def listening(port: int) -> socket.socket:
    """Port 0 is any that is free."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else str(error)
        raise InputError(
            f"Port {port} cannot be used: {reason}. Give another --port, or none for a free one."
        ) from None


def address_of(listener: socket.socket) -> str:
    return f"http://{HOST}:{listener.getsockname()[1]}/"


def serve(page: Page, listener: socket.socket) -> None:
    """Until Ctrl-C."""
    logging.getLogger("waitress").setLevel(logging.ERROR)
    app = application(page, listener.getsockname()[1])
    waitress.create_server(app, sockets=[listener], threads=_THREADS, max_request_body_size=MAX_REQUEST).run()


def application(page: Page, port: int) -> flask.Flask:
    app, files = flask.Flask(__name__, static_folder=None), _own_files()
    host = HOST if port == 80 else f"{HOST}:{port}"

    @app.before_request
    def refuse_strangers() -> None:
        """Another site can make a browser send requests here, but cannot choose these two headers."""
        headers = flask.request.headers
        if headers.get("Host") != host or headers.get("Origin", f"http://{host}") != f"http://{host}":
            flask.abort(403, f"This server answers only its own page, at http://{host}/")

    @app.get("/", defaults={"name": "index.html"})
    @app.get("/static/<name>")
    def own_file(name: str) -> flask.Response:
        if name not in files:
            flask.abort(404)
        return flask.Response(files[name], mimetype=_TYPES[name.rpartition(".")[2]])

    @app.post("/api/<name>")
    def question(name: str) -> flask.Response:
        if name not in page.questions:
            flask.abort(404)
        try:
            return _reply(page.questions[name](Query(flask.request.get_json())))
        except ZermeloError as error:
            return _reply({"error": str(error)}, 400)
        except RecursionError:
            return _reply({"error": "The request is nested too deeply."}, 400)

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> flask.Response:
        return _reply({"error": error.description}, error.code or 400)

    @app.after_request
    def guarded(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _own_files() -> dict[str, bytes]:
    """They are read once, so that no request ever names a path."""
    folder = resources.files("zermelo.explore") / "static"
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name.rpartition(".")[2] in _TYPES}


def _reply(answer: Answer, status: int = 200) -> flask.Response:
    return flask.Response(json.dumps(answer, allow_nan=False), status, mimetype="application/json")
