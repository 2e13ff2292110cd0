"""Keeping other sites, and other users of the machine, out of the app."""

import hmac
import re
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

from werkzeug import Response

# Any port, so that a tunnel works. Another name is a site that points its DNS at this machine.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_REFUSAL = "Open the whole address that `gatcaru review` printed. It is new at each start.\n"


class Guard:
    """WSGI middleware that admits only local requests whose path begins with the secret token.

    The token is not a cookie, because a browser sends cookies to every port of a host.
    """

    def __init__(self, app: WSGIApplication, token: str) -> None:
        self._app, self._token = app, token.encode()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        host, given = environ.get("HTTP_HOST", ""), shift_path_info(environ) or ""
        # A link may lead here from anywhere, but another site may load nothing into its own page.
        is_embedded = environ.get("HTTP_SEC_FETCH_SITE") in ("cross-site", "same-site") and (
            environ.get("HTTP_SEC_FETCH_DEST") != "document"
        )
        admitted = (
            _LOOPBACK.fullmatch(host)
            and environ.get("HTTP_ORIGIN", f"http://{host}") == f"http://{host}"
            and not is_embedded
            and hmac.compare_digest(given.encode(), self._token)
        )
        return (self._app if admitted else Response(_REFUSAL, 403))(environ, start_response)
