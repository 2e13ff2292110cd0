"""`review`: serving the app on the loopback interface, and opening it in a browser."""

import html
import secrets
import socket
import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from waitress import create_server

from gatcaru.errors import GatcaruError
from gatcaru.web.app import create_app
from gatcaru.web.library import Library
from gatcaru.web.models import ModelPool

_THREADS = 16  # A browser opens six connections, and a paused player holds on to one.
_MOST_BYTES = 1_000_000


def review(
    directory: str | Path = "summaries",
    *,
    port: int = 0,
    browser: bool = True,
    captioner: str | None = None,
    device: str = "auto",
) -> None:
    """Serve the review app for a folder of results, print its URL, and wait for Ctrl-C.

    Args:
        directory: The folder that `summarize` wrote into, or one video's folder within it.
        port: The port on 127.0.0.1. With 0, a free one is chosen.
        browser: Whether to open the page in the default browser.
        captioner: The captioner for newly kept scenes. By default each summary's own is used,
            unless that is a server, which is called only if you name it here.
        device: Where the models run: `cpu`, `cuda` or `mps`. By default a GPU if there is one.

    Example:
        ```python
        gatcaru.review("summaries")
        ```
    """
    library, token = Library(Path(directory)), secrets.token_urlsafe(24)
    app = create_app(library, ModelPool(captioner, device), token)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise GatcaruError(
            f"Port {port} cannot be used ({error.strerror}). Choose another, or leave --port out."
        ) from error
    host, port = listener.getsockname()
    url = f"http://{host}:{port}/{token}/"
    with listener, TemporaryDirectory(prefix="gatcaru-") as private:
        server = create_server(
            app, sockets=[listener], threads=_THREADS, max_request_body_size=_MOST_BYTES
        )
        print(f"Review at {url}\nPress Ctrl-C to stop. Your edits are kept.", flush=True)
        if browser:
            # Other users can read a browser's arguments, but not this file.
            page = Path(private, "review.html")
            page.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(url)}">')
            Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        try:
            server.run()
        finally:
            server.close()
