"""`lineagec.yaml`"""

import re
from collections.abc import Iterator, Mapping, Sequence
from posixpath import join
from typing import NamedTuple

from lineagec.diagnostics.codes import WARNINGS, Code
from lineagec.diagnostics.problems import Nearest, Problems
from lineagec.diagnostics.wording import did_you_mean, listing
from lineagec.errors import UsageError
from lineagec.model.origin import Origin
from lineagec.project.reader import FileReader
from lineagec.syntax.document import Text
from lineagec.syntax.fields import text_at, texts_at
from lineagec.syntax.values import Map, make_map

SETTINGS_FILE = "lineagec.yaml"

DEFAULT_OWNER = "Owner"
FILE_NAME_RULE = (
    'it names a file, so it cannot be `.` or `..`, or hold a control character or / \\ : * ? " < > |'
)
_FILE_NAME = re.compile(r'(?!\.\.?\Z)[^/\\:*?"<>|\x00-\x1f\x7f\ud800-\udfff]+')
_NOTHING = make_map(0, ())
# The sources mean the same without these, so a mistake in one need not hide theirs.
_DISPENSABLE = ("connection", "description", "rules")


class Settings(NamedTuple):
    connection: Text | None = None
    description: str = ""
    sources: Sequence[Text] = ()
    exclude: Sequence[Text] = ()
    templates: Sequence[Text] = ()
    variables: Mapping[str, str] = {}
    environments: Mapping[str, Mapping[str, str] | None] = {}
    rules: Mapping[str, str] = {}
    written: Map = _NOTHING
    file_rules: Mapping[str, Mapping[str, str]] = {}
    """The rules for each pattern of files. In a workspace, a pattern starts at its root."""
    of_workspace: Map = _NOTHING
    """For a member, what is written at the root."""

    @property
    def owner_attribute(self) -> str | None:
        """The attribute that names a node's owner, if it is not DEFAULT_OWNER."""
        return self.section("diff").get("owner")

    def turns_on(self, code: Code) -> bool:
        """Return True if `rules` asks for this warning, in any file."""
        return any(rules.get(code, "off") != "off" for rules in (self.rules, *self.file_rules.values()))

    def section(self, name: str) -> Map:
        """The settings of one target, as the schema has accepted them."""
        return self.written.get(name) or _NOTHING

    def variables_in(self, environment: str | None) -> dict[str, str]:
        if environment is None:
            return dict(self.variables)
        if environment not in self.environments:
            known = f"has {listing(self.environments)}" if self.environments else "lists none"
            hint = did_you_mean(environment, self.environments)
            raise UsageError(f"there is no environment `{environment}`: {SETTINGS_FILE} {known}.{hint}")
        return {**self.variables, **(self.environments[environment] or {})}


def is_file_name(text: str) -> bool:
    return _FILE_NAME.fullmatch(text) is not None


def read_settings(reader: FileReader, inherited: Settings | None = None) -> Settings | None:
    """None if the file has a mistake that leaves it unknown what the sources are and mean."""
    if not reader.tree.exists(SETTINGS_FILE):
        return Settings()
    written = reader.checked_yaml(SETTINGS_FILE, "project", _DISPENSABLE)
    if written is None:
        return None
    rules = written.get("rules") or {}
    settings = Settings(
        connection=text_at(written, "connection"),
        description=written.get("description") or "",
        sources=texts_at(written, "sources"),
        exclude=texts_at(written, "exclude"),
        templates=texts_at(written, "templates"),
        variables=written.get("vars") or {},
        environments=written.get("environments") or {},
        rules={code: level for code, level in rules.items() if isinstance(level, str)},
        written=written,
        file_rules={join(reader.folder, key): each for key, each in rules.items() if isinstance(each, Map)},
    )
    if inherited:
        settings = _inheriting(settings, inherited)
    _check_names(settings, reader.problems)
    return settings


def _inheriting(own: Settings, root: Settings) -> Settings:
    """A member adds to its workspace's variables and environments, and may override them."""
    environments = {
        name: {**(root.environments.get(name) or {}), **(own.environments.get(name) or {})}
        for name in {**root.environments, **own.environments}
    }
    return own._replace(
        variables={**root.variables, **own.variables},
        environments=environments,
        of_workspace=root.written,
    )


def _check_names(settings: Settings, problems: Problems) -> None:
    if (name := settings.connection) and not is_file_name(name.text):
        problems.add(
            Code.INVALID_VALUE, name.origin, f"`{name.text}` cannot name a connection", hint=FILE_NAME_RULE
        )
    for environment, values, _, _ in settings.section("environments").entries():
        for variable, _, origin, _ in values.entries() if values else ():
            if variable not in settings.variables:
                message = f"the environment `{environment}` sets `{variable}`, which is not in `vars`"
                hint = Nearest(variable, lambda: settings.variables, "give it a default in `vars`")
                problems.add(Code.UNKNOWN_VARIABLE, origin, message, hint=hint)
    for code, origin in _codes_in(settings.section("rules")):
        if code in list(Code) and code not in WARNINGS:
            problems.add(
                Code.INVALID_VALUE, origin, f"`{code}` is an error, and `rules` changes warnings only"
            )
        elif code not in WARNINGS:
            hint = Nearest(
                code, lambda: sorted(WARNINGS), f"the warnings are {listing(sorted(WARNINGS), most=20)}"
            )
            problems.add(Code.UNKNOWN_KEY, origin, f"no warning has the code `{code}`", hint=hint)


def _codes_in(rules: Map) -> Iterator[tuple[str, Origin]]:
    for key, value, origin, _ in rules.entries():
        yield from _codes_in(value) if isinstance(value, Map) else [(key, origin)]
