"""What each fuzz target runs, and the inputs that it starts from."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.text import format_text
from lineagec.errors import UsageError
from lineagec.model.paths import PathError, join_path, name_and_type, split_path
from tests.support.memory import compile_files
from tests.support.workspace import REPOSITORY


class Target(NamedTuple):
    run: Callable[[bytes], None]
    seeds: Callable[[], list[bytes]]


def source_target(suffix, language):
    def run(data):
        with suppress(UsageError):
            format_text(compile_files({f"p{suffix}": data}).findings)

    def seeds():
        pages = [
            (REPOSITORY / "docs/language.md").read_text(encoding="utf-8"),
            *map(Code.explanation, list(Code)[:20]),
        ]
        fences = re.findall(rf"^```{language}\b.*?\n(.*?)^```", "\n".join(pages), re.DOTALL | re.MULTILINE)
        return [
            *map(str.encode, fences),
            *(path.read_bytes() for path in REPOSITORY.glob(f"examples/**/*{suffix}")),
        ]

    return Target(run, seeds)


def run_path(data):
    with suppress(PathError):
        segments = split_path(data.decode(errors="replace"))
        assert list(map(name_and_type, split_path(join_path(segments)))) == list(map(name_and_type, segments))


TARGETS = {
    "yaml": source_target(".lineage.yaml", "yaml"),
    "grammar": source_target(".lineage", "lineage"),
    "paths": Target(run_path, lambda: [b'/a/"b/c"[T]/d["x]"]/"e\\"f"', b"Model[ER/Studio]/${x}"]),
}
