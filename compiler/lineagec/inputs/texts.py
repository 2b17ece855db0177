"""A file of an input as text that origins can point into."""

import io
import json

from lineagec.diagnostics.sources import SourceFile, SourceMap
from lineagec.errors import UsageError
from lineagec.project.input_files import InputFile


def read_text(
    file: InputFile, sources: SourceMap, encoding: str | None = None, *, remedy: str = "save it as UTF-8"
) -> SourceFile:
    """Without `encoding` it is Unicode: UTF-8, unless a byte order mark says otherwise."""
    data = file.read()
    encoding = encoding or json.detect_encoding(data)
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding=encoding).read()
    except LookupError:
        raise UsageError(f"there is no text encoding `{encoding}`") from None
    except UnicodeError as error:
        raise UsageError(f"cannot read {file.shown_as}: {error}; {remedy}") from None
    return sources.add(file.path, file.shown_as, text)
