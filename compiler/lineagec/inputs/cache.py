"""Results of earlier compiles, kept as JSON in the user's cache folder. A fault in it is passed over."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_dir

MOST_BYTES = 128 * 2**20
_SECONDS_FOR_LOCK = 1
as_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def _file() -> Path:
    chosen = os.environ.get("LINEAGEC_CACHE_DIR")
    folder = Path(chosen or user_cache_dir("lineagec", appauthor=False))
    if not chosen and not folder.is_absolute():  # It would lie in the project, where anyone can supply it.
        raise FileNotFoundError("the user has no cache folder")
    return folder / "results.sqlite3"


def fetch(keys: Iterable[bytes]) -> dict[bytes, Any]:
    """Return what is kept under each of these keys. The checksum of zlib shows a damaged entry."""
    found = {}
    with _passing_over_faults(), closing(_open()) as database:
        database.execute("BEGIN")  # Otherwise each look-up would lock the file anew.
        for key in keys:
            for (packed,) in database.execute("SELECT value FROM results WHERE key = ?", (key,)):
                with suppress(zlib.error, TypeError):
                    if (data := zlib.decompress(packed)).startswith(key):
                        found[key] = json.loads(data.removeprefix(key))
    return found


def keep(results: Mapping[bytes, object]) -> None:
    """Past the limit of size, the oldest go."""
    rows = ((key, zlib.compress(key + as_json(value).encode(), 1)) for key, value in results.items())
    with _passing_over_faults(), closing(_open()) as database, database:
        database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows)
        while _bytes_used(database) > MOST_BYTES and database.execute(_DELETE_OLDER_HALF).rowcount:
            pass


_DELETE_OLDER_HALF = """
    DELETE FROM results WHERE rowid IN
    (SELECT rowid FROM results ORDER BY rowid LIMIT (SELECT count(*) / 2 + 1 FROM results))"""


def _bytes_used(database: sqlite3.Connection) -> int:
    names = ("page_count", "freelist_count", "page_size")
    pages, free, size = (int(database.execute(f"PRAGMA {name}").fetchone()[0]) for name in names)
    return (pages - free) * size


def _open() -> sqlite3.Connection:
    _file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    database = sqlite3.connect(_file(), timeout=_SECONDS_FOR_LOCK)
    with ExitStack() as on_failure:
        on_failure.callback(database.close)
        database.execute("PRAGMA synchronous = OFF")
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            database.execute("PRAGMA auto_vacuum = FULL")
            database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB)")
        on_failure.pop_all()
    return database


@contextmanager
def _passing_over_faults() -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError, sqlite3.Error, UnicodeError) as error:
        if type(error) is sqlite3.DatabaseError:  # The file is damaged, so the next compile starts afresh.
            with suppress(OSError):
                _file().unlink()
