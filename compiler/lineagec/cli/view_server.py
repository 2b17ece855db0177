"""The server of `lineagec view`: one page, for this machine's browser alone."""

import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from lineagec.errors import UsageError

LOOPBACK = "127.0.0.1"


class Page(NamedTuple):
    body: bytes
    version: str


class PageServer(ThreadingTCPServer):
    """Serves whatever `page` is at the time. Port 0 stands for any free one."""

    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # There it would let two servers share a port.

    def __init__(self, page: Page, port: int) -> None:
        self.page = page
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except OSError as error:
            raise UsageError(f"cannot listen on port {port}: {error.strerror}") from error

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.server_address[1]}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A tab that closes while it loads is no error."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: PageServer

    def do_HEAD(self) -> None:
        self._send_headers(self.server.page)

    def do_GET(self) -> None:
        page = self.server.page
        if self._send_headers(page):
            self.wfile.write(page.body)

    def _send_headers(self, page: Page) -> bool:
        # A site that points its own name at this machine could otherwise read the page. The port is not
        # compared, since a tunnel may change it.
        if self.headers.get("Host", "").partition(":")[0].lower() not in (LOOPBACK, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
            return False
        if urlsplit(self.path).path != "/":
            self.send_error(HTTPStatus.NOT_FOUND)
            return False
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(page.body)))
        self.send_header("ETag", f'"{page.version}"')
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        return True

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is for findings."""
