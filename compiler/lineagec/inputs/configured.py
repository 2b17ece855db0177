"""The entries of `inputs` in lineagec.yaml, each with the reader and the options of `import FORMAT`."""

import codecs
from collections.abc import Callable
from functools import partial

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.errors import UsageError
from lineagec.extras import require_extra
from lineagec.inputs.sink import Input, Reader
from lineagec.project.input_files import ENDINGS, InputEntry
from lineagec.project.load import Project
from lineagec.syntax.fields import texts_at
from lineagec.syntax.values import truth


def configured_inputs(project: Project, problems: Problems) -> list[Input]:
    """Each reader is imported only here, so a project with no inputs loads none."""
    inputs = []
    for entry in sorted(project.inputs, key=lambda entry: list(ENDINGS).index(entry.format)):
        if entry.format in ("sql", "dbt"):
            require_extra("sql")
        try:
            read = _READERS[entry.format](entry)
        except UsageError as error:
            problems.add(Code.INVALID_VALUE, entry.origin, str(error))
        else:
            external = truth(entry.written.get("external"))
            homes = [each.text for key in ("from", "into") for each in texts_at(entry.written, key)]
            others, defines = len(entry.found.others), entry.format in ("manta", "sql", "dbt")
            inputs.append(Input(entry.name, read, entry.origin, external, others, defines, homes))
    return inputs


def _encoding(entry: InputEntry) -> str | None:
    """A wrong name is one mistake, and not one for each file."""
    name: str | None = entry.written.get("encoding")
    try:
        codecs.lookup(name or "utf-8")
    except (LookupError, ValueError):
        raise UsageError(f"there is no text encoding `{name}`") from None
    return name


def _later(read: Reader) -> Reader:
    """It finds tables by their names, so it waits for the inputs that make them."""
    return lambda sink: sink.connect_later(partial(read, sink))


def _manta(entry: InputEntry) -> Reader:
    from lineagec.inputs.manta.read import read_input

    written = entry.written
    if (keys := written.keys() & {"select", "edges"}) and not truth(written.get("external")):
        raise UsageError(f"`{min(keys)}` chooses what `external: true` takes from an export; give both")
    selected = [each.text for each in texts_at(written, "select")]
    return partial(
        read_input, entry.found._replace(others=()), selected, truth(written.get("edges") or "true")
    )


def _sql(entry: InputEntry) -> Reader:
    from lineagec.inputs.sql.dialects import required_dialect
    from lineagec.inputs.sql.reader import SqlOptions, read_sql

    written = entry.written
    options = SqlOptions(
        required_dialect(written["dialect"]),
        written["into"],
        _encoding(entry),
        flatten=truth(written.get("flatten")),
    )
    return partial(read_sql, entry.found.files, options)


def _dbt(entry: InputEntry) -> Reader:
    from lineagec.inputs.dbt.reader import DbtOptions, read_dbt

    written = entry.written
    options = DbtOptions(written.get("into"), written.get("rename") or {}, truth(written.get("flatten")))
    return partial(read_dbt, entry.found.files, options)


def _openlineage(entry: InputEntry) -> Reader:
    from lineagec.inputs.openlineage.reader import read_openlineage

    return partial(read_openlineage, entry.found.files)


def _datahub(entry: InputEntry) -> Reader:
    from lineagec.inputs.datahub.reader import read_datahub

    return _later(partial(read_datahub, entry.found.files))


def _sheet(entry: InputEntry) -> Reader:
    from lineagec.inputs.sheet.headers import role_named
    from lineagec.inputs.sheet.reader import SheetOptions, read_sheet

    written = entry.written
    columns = {role_named(role): title for role, title in (written.get("column") or {}).items()}
    options = SheetOptions(
        columns,
        written.get("from"),
        written.get("into"),
        _encoding(entry),
        written.get("attribute") or {},
    )
    return _later(partial(read_sheet, entry.found.files, options))


_READERS: dict[str, Callable[[InputEntry], Reader]] = {
    "manta": _manta,
    "sql": _sql,
    "dbt": _dbt,
    "openlineage": _openlineage,
    "datahub": _datahub,
    "sheet": _sheet,
}
