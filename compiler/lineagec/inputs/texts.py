"""The texts that an importer reads, and what it has to say about them."""

import io
import json
from pathlib import Path

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.errors import UsageError
from lineagec.model import limits
from lineagec.project.tree import DiskTree, TooLargeError


class InputTexts:
    def __init__(self, problems: Problems) -> None:
        self.problems = problems
        self.sources = self.problems.sources

    def read(
        self, path: Path, encoding: str | None = None, *, remedy: str = "save it as UTF-8"
    ) -> SourceFile:
        """Without `encoding` it is Unicode: UTF-8, unless a byte order mark says otherwise."""
        data = read_bytes(path)
        encoding = encoding or json.detect_encoding(data)
        try:
            text = io.TextIOWrapper(io.BytesIO(data), encoding=encoding).read()
        except LookupError:
            raise UsageError(f"there is no text encoding `{encoding}`") from None
        except UnicodeError as error:
            raise UsageError(f"cannot read {path}: {error}; {remedy}") from None
        return self.sources.add(str(path), str(path), text)


def read_bytes(path: Path) -> bytes:
    try:
        return DiskTree(Path(), frozenset({str(path)})).read(str(path))
    except TooLargeError:
        raise UsageError(f"{path} is larger than {limits.FILE_BYTES // 2**20} MB; split it") from None
