"""Reaching a database: within a time-out, and with no password in any message."""

import os
import re
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TypeVar
from urllib.parse import quote

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, NoSuchModuleError, SAWarning

from lineagec.errors import UsageError

T = TypeVar("T")

_EXAMPLE = "postgresql+psycopg://user@host/shop"
_AT_IN_PASSWORD = re.compile(r"[^:]*://[^:/]*:[^@]*@.*@")
"""SQLAlchemy would take the rest of such a password for the host, which drivers print."""
_SECRET_KEY = re.compile("pass|pwd|secret|token|key|credential", re.IGNORECASE)
_ODBC_PASSWORD = re.compile(r"(?:pwd|password)\s*=\s*(?:\{(.+?)\}(?=;|$)|([^;]+))", re.IGNORECASE)
_PACKAGES = {
    "psycopg": "'psycopg[binary]'",
    "psycopg2": "psycopg2-binary",
    "MySQLdb": "mysqlclient",
    "mysql": "mysql-connector-python",
}
"""The drivers whose package is not named after their module."""


class Database:
    """What a SQLAlchemy URL, or `env:NAME`, leads to."""

    def __init__(self, address: str, timeout: float) -> None:
        self._url, self._timeout = _url_from(address), timeout
        self.product = self._url.get_backend_name()
        self.name = self._without_secrets(Path(self._url.database or self.product).name)

    def read(self, work: Callable[[Connection], T]) -> T:
        """Run `work` in a transaction that is never committed. Any failure is a UsageError.

        Drivers differ in which waits they can limit, so the work has a thread that can be left behind.
        """
        engine = self._engine()
        news: SimpleQueue[tuple[T] | Exception | None] = SimpleQueue()
        event.listen(engine, "after_cursor_execute", lambda *_: news.put(None))

        def run() -> None:
            try:
                with engine.connect() as connection:
                    result = work(connection)
                news.put((result,))
            except Exception as error:
                news.put(error)

        with warnings.catch_warnings(action="ignore", category=SAWarning):  # Of types that it does not know.
            threading.Thread(target=run, daemon=True).start()
            try:
                while (outcome := news.get(timeout=self._timeout)) is None:
                    pass
            except Empty:
                raise self._failure(
                    f"no answer came in {self._timeout:g} s; --timeout waits longer"
                ) from None
        if isinstance(outcome, Exception):
            raise self._failure(outcome.orig if isinstance(outcome, DBAPIError) else outcome) from None
        return outcome[0]

    def _engine(self) -> Engine:
        url = self._url
        if self.product in ("sqlite", "duckdb") and "uri" not in url.query:
            if not os.path.isfile(url.database or ""):  # noqa: PTH113 - Path.is_file raises on a long name
                raise self._failure(f"there is no file `{url.database or ''}`")
            if self.product == "sqlite":
                url = url.set(database=f"file:{quote(url.database or '')}")
        if self.product == "sqlite":
            url = url.update_query_dict({"uri": "true", "mode": "ro"})
        try:
            return create_engine(url, poolclass=NullPool)
        except NoSuchModuleError:
            reason = f"SQLAlchemy does not know `{url.drivername}`; correct it, or install its package"
            raise self._failure(reason) from None
        except ModuleNotFoundError as error:
            module = (error.name or url.get_driver_name()).partition(".")[0]
            raise self._failure(
                f"its driver `{module}` is not installed: pip install {_PACKAGES.get(module, module)}. "
                f"For another driver, start the URL with {self.product}+DRIVER://"
            ) from None
        except Exception as error:  # Each driver refuses its options in its own way.
            raise self._failure(error) from None

    def _failure(self, reason: object) -> UsageError:
        if isinstance(reason, UnicodeEncodeError):  # Its own words quote the character.
            reason = f"the driver takes only {reason.encoding} characters in the URL, password included"
        elif not isinstance(reason, str):
            reason = self._without_secrets(str(reason)) or type(reason).__name__
        words = reason.split()
        return UsageError(f"cannot read the database `{self.name}`: {' '.join(words)}")

    def _without_secrets(self, text: str) -> str:
        secrets = [self._url.password]
        for key, values in self._url.normalized_query.items():
            secrets += values if _SECRET_KEY.search(key) else ()
            secrets += ["".join(found) for value in values for found in _ODBC_PASSWORD.findall(value)]
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            for form in (secret, quote(secret, safe=""), repr(secret)[1:-1]):
                text = text.replace(form, "***")
        return text


def _url_from(address: str) -> URL:
    """A text that is no URL may still hold a password, so no message repeats it."""
    what = "the database's address"
    if address.startswith("env:"):
        name = address.removeprefix("env:")
        if not name.isidentifier():
            raise UsageError("`env:` takes the name of an environment variable, as in env:DATABASE_URL")
        address, what = os.environ.get(name, ""), f"the environment variable `{name}`"
        if not address:
            raise UsageError(f"{what} is not set")
    try:
        url = make_url(address.strip())
    except (ArgumentError, ValueError):
        raise UsageError(f"{what} is not a URL such as {_EXAMPLE} or sqlite:///shop.db") from None
    if _AT_IN_PASSWORD.match(address):
        raise UsageError(f"{what} has a second `@`; in a password, write it as %40")
    # Hosting services hand out URLs with the short name.
    return url.set(drivername=re.sub(r"^postgres\b", "postgresql", url.drivername))
