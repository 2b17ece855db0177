"""Jinja2 templates that a project brings. They run in a sandbox, and can read no other file."""

from collections.abc import Mapping
from traceback import extract_tb
from typing import TYPE_CHECKING, Any

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.errors import UsageError
from lineagec.project.load import Project
from lineagec.project.reader import FileReader
from lineagec.project.tree import SourceTree
from lineagec.syntax.document import Text

if TYPE_CHECKING:
    from jinja2 import Environment


def sandbox() -> "Environment":
    from jinja2 import DictLoader, StrictUndefined
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    return ImmutableSandboxedEnvironment(
        loader=DictLoader({}),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def check_user_template(project: Project, setting: Text, problems: Problems) -> None:
    """Report a template that a setting names, if it is missing or does not parse."""
    from jinja2 import TemplateSyntaxError

    tree = project.location.tree
    if not tree.exists(setting.text):
        problems.add(Code.INVALID_VALUE, setting.origin, f"there is no file `{setting.text}` in the project")
    elif file := FileReader(tree, problems, project.location.folder).text(setting.text):
        try:
            sandbox().parse(file.text)
        except TemplateSyntaxError as error:
            line_start = sum(len(line) + 1 for line in file.text.split("\n")[: error.lineno - 1])
            problems.add(Code.SYNTAX, file.start + line_start, f"this is not Jinja2: {error.message}")


def render_user_template(tree: SourceTree, path: str, values: Mapping[str, Any]) -> str:
    problems = Problems()
    if (file := FileReader(tree, problems).text(path)) is None:
        raise UsageError(f"{tree.shown_as(path)}: {next(iter(problems)).message}")
    try:
        return sandbox().from_string(file.text).render(values)
    except Exception as error:  # A template is a program, and can fail in any way that Python can.
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == "<template>"]
        place = f"{file.shown_as}:{lines[-1]}" if lines else file.shown_as
        raise UsageError(f"{place}: the template failed: {error}") from error
