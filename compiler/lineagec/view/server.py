"""The server of `lineagec view`: one page, for this machine's browser alone."""

import sys
import webbrowser
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from lineagec.errors import UsageError

LOOPBACK = "127.0.0.1"


class Page(NamedTuple):
    body: bytes
    version: str


class PageServer(ThreadingTCPServer):
    """The server gives out whatever `page` is at the time. Port 0 stands for any free one."""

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

    def start(self, *, open_browser: bool) -> None:
        Thread(target=self.serve_forever, daemon=True).start()
        if open_browser:  # Opening some browsers blocks until they close.
            Thread(target=webbrowser.open, args=[self.url], daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A tab that closes while it loads is no error."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: PageServer

    def do_HEAD(self) -> None:
        self.do_GET()

    def do_GET(self) -> None:
        page = self.server.page
        # A site that points its own name at this machine could otherwise read the page. The port is not
        # compared, since a tunnel may change it.
        if self.headers.get("Host", "").partition(":")[0].lower() not in (LOOPBACK, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
            return
        if urlsplit(self.path).path != "/":
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(page.body)))
        self.send_header("ETag", f'"{page.version}"')
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(page.body)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is for findings."""
