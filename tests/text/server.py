"""A chat server on loopback whose replies a test decides."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


def completion(text, finish="stop"):
    """A reply, as (status, body, headers), in which the model says the text."""
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": finish}]}, {}


@contextmanager
def serving(*replies):
    """Give the replies in turn, and the last for ever. One may be a function of the request."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
            request = SimpleNamespace(
                path=self.path, headers=self.headers, body=json.loads(sent or "null")
            )
            requests.append(request)
            reply = replies[min(len(requests), len(replies)) - 1]
            status, body, headers = reply(request) if callable(reply) else reply
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            with suppress(OSError):  # The client may have given up.
                self.send_response(status)
                for name, value in ({"Content-Length": len(content)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}/v1", requests=requests)
        server.shutdown()
