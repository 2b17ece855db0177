"""The formats that `--format` offers for findings, besides text."""

from collections.abc import Callable, Sequence

from lineagec.diagnostics.findings import Finding
from lineagec.diagnostics.json_format import format_json

MACHINE_FORMATS: dict[str, Callable[[Sequence[Finding]], str]] = {"json": format_json}
