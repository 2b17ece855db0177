"""Writing sources back as they were saved: with their line ends, byte order mark and permissions."""

import os
import re
import shutil
from codecs import BOM_UTF8
from collections.abc import Mapping
from contextlib import ExitStack
from itertools import chain, repeat
from pathlib import Path
from tempfile import TemporaryDirectory

from lineagec.errors import UsageError
from lineagec.project.location import ProjectLocation


def encoded_like(original: bytes, text: str) -> bytes:
    """If lines were added or removed in a file that mixes line ends, all take its first."""
    ends = re.findall(rb"\r\n?|\n", original) or [b"\n"]
    *lines, last = text.encode().split(b"\n")
    chosen = ends if len(ends) == len(lines) else repeat(ends[0])
    mark = BOM_UTF8 if original.startswith(BOM_UTF8) else b""
    return b"".join([mark, *chain.from_iterable(zip(lines, chosen, strict=False)), last])


def save(location: ProjectLocation, texts: Mapping[str, str]) -> None:
    """No file is replaced until the new text of every one is on the disk beside it."""
    with ExitStack() as cleanup:
        ready: dict[Path, Path] = {}
        try:
            for path, text in texts.items():
                file = (location.root / path).resolve()
                os.close(os.open(file, os.O_WRONLY))  # A rename would replace a read-only file too.
                stage = cleanup.enter_context(TemporaryDirectory(prefix=".staging-", dir=file.parent))
                ready[file] = Path(stage, file.name)
                ready[file].write_bytes(encoded_like(file.read_bytes(), text))
                shutil.copymode(file, ready[file])
            for file, new in ready.items():
                new.replace(file)
        except OSError as error:
            raise UsageError(f"cannot write {os.path.relpath(file)}: {error.strerror}") from error
