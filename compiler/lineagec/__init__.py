"""Lineage as code. The names here are the public API; nothing else in the package is."""

from lineagec.api import Output, Result, build, check
from lineagec.diagnostics.findings import Finding, Location
from lineagec.errors import UsageError
from lineagec.version import VERSION

__version__ = VERSION
__all__ = ["Finding", "Location", "Output", "Result", "UsageError", "__version__", "build", "check"]
