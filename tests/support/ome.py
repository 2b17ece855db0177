"""Reading OME files back with Python's `csv`, which shares no code with our writer."""

import csv
import io
from zipfile import ZipFile


def read_zip(path):
    """The rows of each member."""
    with ZipFile(path) as archive:
        texts = {name: archive.read(name).decode() for name in archive.namelist()}
    dialect = {"escapechar": "\\", "doublequote": False, "strict": True}
    return {name: list(csv.reader(io.StringIO(text, newline=""), **dialect)) for name, text in texts.items()}
