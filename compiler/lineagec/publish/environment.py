"""Addresses and secrets. They come from the environment alone, because a pull request can change any file."""

import json
import os
import ssl
from urllib.parse import quote, quote_plus

import httpx

from lineagec.errors import UsageError

CA_BUNDLE = "LINEAGEC_CA_BUNDLE"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Environment:
    """The variables `LINEAGEC_<SERVICE>_...`. It remembers each secret, so that none is ever shown."""

    def __init__(self, service: str, *, allow_http: bool = False) -> None:
        self._prefix = f"LINEAGEC_{service.upper()}_"
        self._allow_http = allow_http
        self._secrets: set[str] = set()

    def name(self, key: str) -> str:
        return self._prefix + key

    def has(self, key: str) -> bool:
        return bool(self._read(key))

    def value(self, key: str) -> str:
        if not (value := self._read(key)):
            raise UsageError(f"set the environment variable {self.name(key)}")
        if not value.isprintable():
            raise UsageError(f"{self.name(key)} holds a line break or another character that cannot be sent")
        return value

    def secret(self, key: str) -> str:
        return self.hide(self.value(key))

    def token(self) -> str:
        if not (token := self.secret("TOKEN")).isascii():
            raise UsageError(f"{self.name('TOKEN')} holds a character that is not ASCII, so it is no token")
        return token

    def address(self, key: str = "URL") -> str:
        name = self.name(key)
        try:
            url = httpx.URL(self.value(key))
        except (httpx.InvalidURL, UnicodeError):
            url = httpx.URL()
        if url.scheme not in ("https", "http") or not url.host or (url.port or 0) > 65_535:
            raise UsageError(f"{name} must be an address such as https://host.example.com")
        if url.userinfo or url.query or url.fragment:
            raise UsageError(f"{name} cannot hold a user, a password, `?` or `#`")
        if url.scheme == "http" and url.host not in _LOOPBACK and not self._allow_http:
            raise UsageError(
                f"{name} is plain HTTP, which anyone on the way can read: use https or --allow-http"
            )
        return str(url).rstrip("/")

    def hide(self, secret: str) -> str:
        """Keep the secret out of all output, in each spelling in which a server might repeat it."""
        # A reply in JSON may quote a request in JSON, which escapes the secret twice.
        in_json = _in_json({secret})
        self._secrets |= {secret, quote(secret, safe=""), quote_plus(secret), *in_json, *_in_json(in_json)}
        return secret

    def redacted(self, text: str) -> str:
        for secret in sorted(self._secrets, key=len, reverse=True):
            text = text.replace(secret, "***")
        return text

    def _read(self, key: str) -> str:
        return os.environ.get(self.name(key), "").rstrip("\r\n")


def _in_json(texts: set[str]) -> set[str]:
    return {json.dumps(text, ensure_ascii=escaped)[1:-1] for text in texts for escaped in (True, False)}


def trusted_certificates() -> ssl.SSLContext:
    bundle = os.environ.get(CA_BUNDLE) or None
    try:
        return ssl.create_default_context(cafile=bundle) if bundle else httpx.create_ssl_context()
    except OSError as error:
        raise UsageError(f"cannot read certificates from {bundle}, which {CA_BUNDLE} names") from error
