"""The one exception that callers see."""


class UsageError(Exception):
    """The request cannot be carried out: wrong usage, or a file that cannot be read or written.

    Mistakes in sources are findings, never exceptions. The command line exits 2 on this.
    """
