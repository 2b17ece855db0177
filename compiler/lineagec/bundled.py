"""Where the data that ships with the package lives, in a checkout and in a wheel alike."""

from importlib import import_module
from pathlib import Path

SCHEMAS = Path(import_module("lineagec.schemas").__path__[0])
TEMPLATES = Path(import_module("lineagec.templates").__path__[0])
