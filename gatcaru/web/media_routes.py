"""The requests for pictures, video and the result's files. No part of a URL becomes a path."""

import re
from base64 import b64encode
from hashlib import sha256
from typing import Any

from flask import Blueprint, Response, abort, request, send_file

from gatcaru.export.index import thumbnail_of
from gatcaru.export.pages import template_text
from gatcaru.export.report import REPORT_NAME
from gatcaru.web import views
from gatcaru.web.library import Library

_LONGEST_RANGE = 8 << 20  # A player asks for all the rest, which would hold a thread while paused.


def media_routes(library: Library) -> Blueprint:
    """The routes, which lie below `/videos/<id>`."""
    routes = Blueprint("media", __name__)

    @routes.get("/poster.jpg")
    def poster(id: str) -> Response:
        result = library.result(id)
        picture = thumbnail_of(result.folder) or library.playback(result).thumbnail(
            result.draft().record.video.duration_s / 2
        )
        return _cached(picture, "image/jpeg")

    @routes.get("/thumbnails/<int:milliseconds>.jpg")
    def thumbnail(id: str, milliseconds: int) -> Response:
        playback = library.playback(library.result(id))
        return _cached(playback.thumbnail(milliseconds / 1000), "image/jpeg")

    @routes.get("/segments/<int:number>.mp4")
    def segment(id: str, number: int) -> Response:
        playback = library.playback(library.result(id))
        if number >= playback.segments:
            abort(404)
        return Response(playback.segment(number), mimetype="video/mp4")

    @routes.get("/source")
    def source(id: str) -> Response:
        playback = library.playback(library.result(id))
        if playback.media_type is None:
            abort(404)
        if rest := re.fullmatch(r"bytes=(\d{1,18})-", request.headers.get("Range", "")):
            request.environ["HTTP_RANGE"] = f"{rest[0]}{int(rest[1]) + _LONGEST_RANGE - 1}"
        return send_file(
            playback.sources[0].path, playback.media_type, download_name="source", etag=False
        )

    @routes.get("/files")
    def files(id: str) -> dict[str, Any]:
        return views.files_view(library.result(id))

    @routes.get("/files/<path:name>")
    def file(id: str, name: str) -> Response:
        path = views.files_of(library.result(id)).get(name) or abort(404)
        is_shown = name in (REPORT_NAME, "summary.mp4")
        response = send_file(
            path, as_attachment=not is_shown, download_name=name.split("/")[-1], etag=False
        )
        if name == REPORT_NAME:
            response.headers["Content-Security-Policy"] = _report_policy()
        return response

    return routes


def _cached(content: bytes, media_type: str) -> Response:
    headers = {"Cache-Control": "private, max-age=86400"}
    return Response(content, mimetype=media_type, headers=headers)


def _report_policy() -> str:
    """A report is a file that anyone may have edited, so only gatcaru's own script runs in it."""
    script = b64encode(sha256(template_text("report.js").encode()).digest()).decode()
    return (
        f"default-src 'none'; script-src 'sha256-{script}'; style-src 'unsafe-inline'; "
        "img-src data:; media-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    )
