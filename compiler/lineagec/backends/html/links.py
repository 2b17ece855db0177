"""The address of each file in the project's repository, from the setting `html.source_url`."""

import re
from posixpath import normpath, relpath
from urllib.parse import quote

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Problems
from lineagec.project.load import Project

_VARIABLE = re.compile(r"\$\{([^}]*)\}")
_PATH_AND_FOLDERS = re.compile(r"([^?=#]*/)\{path\}")
_SITE = re.compile(r"https?://[^/?#]*")


def check_variables(workspace: Project, problems: Problems) -> None:
    for project in workspace.with_members():
        for name in _VARIABLE.findall(_pattern(project)):
            if name not in project.variables:
                origin = project.settings.section("html").value_origin("source_url")
                hint = Nearest(name, project.variables.keys, "give it a default in `vars`")
                problems.add(Code.UNKNOWN_VARIABLE, origin, f"there is no variable `{name}`", hint=hint)


def source_url(workspace: Project, path: str) -> str:
    """Return the address with `{line}` still in it, or nothing. A member's setting covers its own folder."""
    inside = [each for each in workspace.members if path.startswith(f"{each.location.folder}/")]
    project = next(filter(_pattern, [*inside, workspace]), None)
    if project is None:
        return ""
    pattern = _VARIABLE.sub(lambda found: quote(project.variables.get(found[1], "")), _pattern(project))
    start = site.end() if (site := _SITE.match(pattern)) else 0
    relative = quote(relpath(path, project.location.folder or "."), errors="replace")
    # An input may lie above the project, and `..` means nothing where a host takes the path as a parameter.
    rest = _PATH_AND_FOLDERS.sub(lambda found: normpath(found[1] + relative), pattern[start:])
    return pattern[:start] + rest.replace("{path}", relative)


def _pattern(project: Project) -> str:
    return project.settings.section("html").get("source_url") or ""
