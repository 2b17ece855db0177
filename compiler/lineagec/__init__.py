"""Lineage as code. The names here are the public API; nothing else in the package is."""

from importlib import import_module
from typing import TYPE_CHECKING

from lineagec.errors import UsageError
from lineagec.version import VERSION

if TYPE_CHECKING:
    from lineagec.api import Finding, Location, Output, Result, build, check
    from lineagec.public_graph import CompileError, Edge, Graph, Node, load

__version__ = VERSION
__all__ = [
    "CompileError",
    "Edge",
    "Finding",
    "Graph",
    "Location",
    "Node",
    "Output",
    "Result",
    "UsageError",
    "__version__",
    "build",
    "check",
    "load",
]


def __getattr__(name: str) -> object:
    """The compiler loads on first use, so that `--help` is quick and Ctrl-C is handled from the start."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    api = import_module("lineagec.api")
    return getattr(api if name in api.__all__ else import_module("lineagec.public_graph"), name)
