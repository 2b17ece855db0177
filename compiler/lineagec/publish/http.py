"""Requests with time-outs, and with retries that never start a job twice."""

import ssl
import time
from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from lineagec.errors import UsageError
from lineagec.publish.environment import trusted_certificates
from lineagec.version import VERSION

ATTEMPTS = 6
LONGEST_WAIT = 600
"""Seconds. A server that asks for more is not retried."""

_PASSING = (500, 502, 503, 504)
_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_MAY_HAVE_STARTED = (
    "It may have started a job, so it was not repeated: look on the server before trying again."
)

Headers = Mapping[str, str]


class PublishError(Exception):
    """The server refused, failed or could not be reached. Each argument is a line, which may quote it."""


class Request(NamedTuple):
    method: str
    url: str
    query: Mapping[str, str] = {}
    form: Mapping[str, str] = {}
    json: Mapping[str, object] = {}
    file: Path | None = None
    """The body, or with `file_field` one part of it."""
    file_field: str | None = None
    media_type: str = "application/json"
    multipart: bool = False
    starts_job: bool = False
    also_retry: tuple[int, ...] = ()
    content: bytes = b""
    """The body, where it is made from `file` and perhaps `more_files` after it."""
    more_files: int = 0

    @property
    def and_more(self) -> str:
        return f" and {self.more_files:,} more" if self.more_files else ""

    def __str__(self) -> str:
        return f"{self.method} {httpx.URL(self.url).copy_merge_params(self.query)}"


class Clock:
    def now(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class Http:
    """It follows no redirect, so credentials go only to the address that the user gave."""

    def __init__(self, timeout: int, say: Callable[[str], None]) -> None:
        self.clock = Clock()
        self._say = say
        certificates = trusted_certificates()
        headers = {"User-Agent": f"lineagec/{VERSION}", "Accept": "application/json"}
        try:
            self._client = httpx.Client(
                timeout=timeout, verify=certificates, follow_redirects=False, headers=headers
            )
        except (ImportError, ValueError, httpx.InvalidURL):  # Their words may quote the proxy's password.
            raise UsageError(
                "cannot use the proxy settings: HTTPS_PROXY, HTTP_PROXY and ALL_PROXY take an address "
                "such as http://proxy.example.com:3128, and NO_PROXY a list of hosts"
            ) from None

    def close(self) -> None:
        self._client.close()

    def send(self, request: Request, headers: Headers) -> httpx.Response:
        """Try again where that is safe, and return the last reply, whatever its status."""
        attempt = 0
        while True:
            attempt += 1
            wait: float = 2 ** (attempt - 1)
            try:
                response = self._client.request(request.method, request.url, **_arguments(request, headers))
            except httpx.RequestError as error:
                trouble = f"{request} failed: {str(error) or type(error).__name__}"
                if _is_certificate_error(error):
                    raise PublishError(
                        trouble, "To trust your own authority, set LINEAGEC_CA_BUNDLE."
                    ) from None
                if request.starts_job and not isinstance(error, _NOT_SENT):
                    raise PublishError(trouble, _MAY_HAVE_STARTED) from None
                if attempt == ATTEMPTS:
                    raise PublishError(trouble) from None
            else:
                passing = (429,) if request.starts_job else (429, *_PASSING, *request.also_retry)
                wait = _retry_after(response, wait)
                if response.status_code not in passing or attempt == ATTEMPTS or wait > LONGEST_WAIT:
                    return response
                trouble = f"{request} answered {response.status_code}"
            self._say(f"  {trouble}; trying again in {wait:.0f} s")
            self.clock.sleep(wait)


def require_success(request: Request, response: httpx.Response) -> None:
    if response.is_success:
        return
    lines = [f"{request} answered {response.status_code} {response.reason_phrase}", response.text]
    if response.is_redirect:
        elsewhere = response.headers.get("Location", "").partition("?")[0]
        lines[1] = f"It redirects to {elsewhere}, and no redirect is followed: give the final address."
    if request.starts_job and response.is_server_error:
        lines.append(_MAY_HAVE_STARTED)
    raise PublishError(*filter(None, lines))


def json_object(request: Request, response: httpx.Response) -> dict[str, Any]:
    require_success(request, response)
    try:
        reply = response.json()
    except ValueError:
        reply = None
    if not isinstance(reply, dict):
        lines = [f"{request} did not answer with a JSON object; is the address right?"]
        raise PublishError(*lines, *([_MAY_HAVE_STARTED] if request.starts_job else []))
    return reply


def _arguments(request: Request, headers: Headers) -> dict[str, Any]:
    arguments: dict[str, Any] = {"params": request.query, "headers": dict(headers)}
    if request.multipart:
        parts: dict[str, Any] = {name: (None, value) for name, value in request.form.items()}
        if request.file and request.file_field:
            parts[request.file_field] = (request.file.name, request.file.read_bytes(), request.media_type)
        arguments["files"] = parts
    elif request.file:
        # Whole, since Alation takes no chunked body.
        arguments["content"] = request.content or request.file.read_bytes()
        arguments["headers"]["Content-Type"] = request.media_type
    elif request.form:
        arguments["data"] = request.form
    elif request.json:
        arguments["json"] = request.json
    return arguments


def _retry_after(response: httpx.Response, otherwise: float) -> float:
    written = response.headers.get("Retry-After", "")
    if written.isdecimal():
        return float(written)
    date = parsedate_tz(written)
    return max(0, mktime_tz(date) - time.time()) if date and date[0] <= 9999 else otherwise


def _is_certificate_error(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None
