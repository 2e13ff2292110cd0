"""The Flask app: its pages, its headers and its errors."""

import mimetypes
from pathlib import Path

from flask import Flask, Response, redirect, request, send_from_directory
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from gatcaru.errors import ConflictError, GatcaruError, explain, failure
from gatcaru.export.pages import template_text
from gatcaru.web.edit_routes import edit_routes
from gatcaru.web.guard import Guard
from gatcaru.web.labels import SHEET_NAME, Mark, training_commands
from gatcaru.web.library import Library
from gatcaru.web.media_routes import media_routes
from gatcaru.web.models import ModelPool

_STATIC = Path(__file__).with_name("static")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; media-src 'self' blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # The address holds the token.
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_app(library: Library, pool: ModelPool, token: str) -> Flask:
    """The review app, which answers only below `/TOKEN/`."""
    app = Flask(__name__, static_folder=None)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.wsgi_app = Guard(app.wsgi_app, token)  # type: ignore[method-assign]
    for routes in (edit_routes(library, pool), media_routes(library)):
        app.register_blueprint(routes, url_prefix="/videos/<id>")

    @app.get("/")
    def library_page() -> Response:
        return static("library.html")

    @app.get("/videos/<id>/")
    def editor_page(id: str) -> Response:
        library.result(id)
        return static("editor.html")

    @app.get("/videos/<id>/<name>.html")
    def index_page(id: str, name: str) -> ResponseReturnValue:
        """Where a report's link to its index leads."""
        return redirect(f"{request.script_root}/")

    @app.get("/static/theme.css")
    def theme() -> Response:
        return Response(template_text("theme.css"), mimetype="text/css")

    @app.get("/static/<name>")
    def static(name: str) -> Response:
        # Some Windows registries call scripts plain text, which browsers then refuse to run.
        kind = "text/javascript" if name.endswith(".js") else mimetypes.guess_type(name)[0]
        return send_from_directory(_STATIC, name, mimetype=kind)

    @app.get("/videos")
    def videos() -> ResponseReturnValue:
        return {"directory": str(library.directory), "videos": library.rows()}

    @app.post("/labels")
    def labels() -> ResponseReturnValue:
        if not any(Mark.read(result.folder) for result in library.results().values()):
            return {"videos": 0}
        found = library.write_labels()
        return {
            "videos": len(found),
            "highlights": sum(map(len, found.values())),
            "sheet": str(library.directory / SHEET_NAME),
            "commands": training_commands(library.directory, len(found)),
        }

    @app.get("/labels.csv")
    def sheet() -> Response:
        library.write_labels()
        return send_from_directory(library.directory, SHEET_NAME, as_attachment=True)

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    app.register_error_handler(Exception, _error_response)
    return app


def _error_response(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        return {"error": error.description}, error.code or 500
    if isinstance(error, ValidationError):
        return {"error": explain(error)}, 400
    status = 409 if isinstance(error, ConflictError) else 400
    return {"error": failure(None, error)}, status if isinstance(error, GatcaruError) else 500
