"""The formats that `--format` offers for findings, besides text."""

from collections.abc import Callable, Sequence
from importlib import import_module

from lineagec.diagnostics.findings import Finding

Formatter = Callable[[Sequence[Finding]], str]


def _on_first_use(name: str) -> Formatter:
    """Every command lists the formats, and few need an XML writer or a hash."""

    def formatted(findings: Sequence[Finding]) -> str:
        module = import_module(f"lineagec.diagnostics.{name}_format")
        formatter: Formatter = getattr(module, f"format_{name}")
        return formatter(findings)

    return formatted


MACHINE_FORMATS: dict[str, Formatter] = {
    name: _on_first_use(name) for name in ("json", "github", "sarif", "gitlab", "junit")
}
