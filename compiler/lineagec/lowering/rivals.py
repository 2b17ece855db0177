"""Tables, views and routines that two inputs define in different ways, or that one changes for another."""

from collections.abc import Collection, Hashable, Sequence

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note, Problems
from lineagec.diagnostics.wording import listing
from lineagec.inputs.sink import DefiningCode, Sink
from lineagec.model.graph import Node
from lineagec.model.origin import Origin


def report_rival_definitions(sinks: Sequence[Sink], problems: Problems) -> None:
    """Inputs have no order, so neither definition replaces the other."""
    first_columns: dict[Node, tuple[Collection[Node], Origin]] = {}
    first_code: dict[tuple[Hashable, str], DefiningCode] = {}

    def report(message: str, merged: str, origin: Origin, other: Origin) -> None:
        hint = f"it has the {merged} of both; leave one definition out of `inputs`"
        note = Note(other, "the other is here")
        problems.add(Code.UNRESOLVED_LINEAGE, origin, message, hint=hint, note=note)

    for sink in sinks:
        reported: set[Hashable] = set()
        for table, (columns, origin) in sink.defined.items():
            others, first = first_columns.setdefault(table, (columns, origin))
            if differing := sorted(each.name for each in {*columns} ^ {*others}):
                message = f"two inputs define `{table.path}`, and only one gives it {listing(differing)}"
                report(message, "columns", origin, first)
                reported.add(table)
        for key, code in sink.code.items():
            other = first_code.setdefault(key, code)
            if other.digest != code.digest and key[0] not in reported:
                message = f"two inputs define `{code.name}` in different ways"
                report(message, "lineage", code.origin, other.origin)


def report_foreign_changes(sinks: Sequence[Sink], problems: Problems) -> None:
    """Each input has a history of its own, so one cannot drop or rename what another defines."""
    changes = [change for sink in sinks for change in sink.changes]
    defined: set[Hashable] = set()
    for sink in sinks if changes else ():
        defined.update(sink.defined, (subject for subject, _ in sink.code))
    for subject, name, origin in changes:
        if subject in defined:
            message = f"another input defines `{name}`, so it stays as it is there"
            problems.add(
                Code.UNRESOLVED_LINEAGE, origin, message, hint="list the files of both under one `sql`"
            )
