"""The files that `lineagec init` writes: a first project, and a CI pipeline for it."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from lineagec.bundled import TEMPLATES
from lineagec.errors import UsageError
from lineagec.project.git_tree import work_tree_above
from lineagec.project.load import workspace_of
from lineagec.project.location import ProjectLocation
from lineagec.project.settings import SETTINGS_FILE
from lineagec.project.tree import DiskTree

FIRST_SOURCE = {"yaml": "customers.lineage.yaml", "grammar": "customers.lineage"}

# An address holds no password, and nothing that YAML, a shell or a CI service would read as its own syntax.
_ADDRESS = re.compile(
    r"(?:git\+)?(?P<url>(?:https://[\w.:-]+|ssh://(?:\w+@)?[\w.:-]+|file://)(?:/[\w.~%+-]+)+)/?"
    r"(?:@(?P<ref>\w[\w./+-]*))?",
    re.ASCII,
)
_ON_GITHUB = re.compile(r"\w+://(?:git@)?github\.com/([^/]+/[^/]+?)(?:\.git)?")


class GitAddress(NamedTuple):
    """The git repository that a pipeline gets lineagec from."""

    url: str
    ref: str | None


def start_project(
    folder: Path, syntax: str, ci: str | None, install_from: str | None, inputs: str = "", offered: str = ""
) -> Iterator[str]:
    """Write the files, unless one exists. Yield a sentence for each, and then what is left for the user.

    `inputs` and `offered` are YAML for the settings. The second is written as a comment.
    """
    files = (
        {}
        if ci and os.path.lexists(folder / SETTINGS_FILE)
        else _first_files(folder, syntax, inputs, offered)
    )
    pipeline, to_do = _plan_pipeline(ci, folder, install_from) if ci else ({}, [])
    files |= pipeline
    for path in filter(os.path.lexists, files):
        raise UsageError(f"{path} is there already, so nothing was written")
    for path, content in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(content)
        except OSError as error:
            raise UsageError(f"cannot write to {path.parent}: {error.strerror}") from error
        yield f"Wrote {path}"
    yield from to_do


def workspace_above(folder: Path) -> Path | None:
    """Return the root of the workspace whose `members` take in this folder, which need not exist yet."""
    root = folder.resolve()
    location = ProjectLocation(root, DiskTree(root), has_settings=True)
    return None if (workspace := workspace_of(location)) is location else workspace.root


def _first_files(folder: Path, syntax: str, inputs: str, offered: str) -> dict[Path, bytes]:
    samples = {name: name for name in (SETTINGS_FILE, FIRST_SOURCE[syntax])}
    originals = {SETTINGS_FILE: "with-inputs.yaml"} if inputs else samples
    if not inputs and workspace_above(folder):  # The sample's tables can belong to one member only.
        originals = {SETTINGS_FILE: "member.yaml"}
    if not os.path.lexists(folder / ".gitignore"):
        originals[".gitignore"] = "gitignore"
    files = {folder / name: (TEMPLATES / "init" / each).read_bytes() for name, each in originals.items()}
    advice = "To read these files at every build, delete the sample source, then uncomment and check this:"
    comment = offered and indent(f"\n{advice}\n{offered}", "# ")
    files[folder / SETTINGS_FILE] += (inputs or comment).encode()
    return files


def _plan_pipeline(service: str, project: Path, address: str | None) -> tuple[dict[Path, bytes], list[str]]:
    origin = _installed_from() if address is None else _parse_address(address)
    if address is not None and origin is None:
        raise UsageError(
            "--install-from takes the https://, ssh:// or file:// address of a git repository, "
            "with no password, and optionally @ and a tag or commit"
        )
    root, path = _place_in_repository(workspace_above(project) or project)
    to_do = []
    if origin is None:
        to_do.append(
            "Set the CI variable LINEAGEC_REPOSITORY to the address of lineagec's git repository, "
            "which this install does not record; --install-from writes it into the pipeline instead."
        )
    file = root / (".github/workflows/lineage.yml" if service == "github" else ".gitlab-ci.yml")
    if service == "gitlab" and os.path.lexists(file):
        file = root / ".gitlab/lineage.yml"
        to_do.append("Add `- local: .gitlab/lineage.yml` under `include:` in .gitlab-ci.yml.")
    for folder in file.relative_to(root).parents[:-1]:
        if (root / folder).is_symlink():
            raise UsageError(f"{root / folder} is a link, so nothing was written")
    return {file: _render(service, path, origin).encode()}, to_do


def _render(service: str, path: str, origin: GitAddress | None) -> str:
    from jinja2 import StrictUndefined, Template  # It is slow to import, and only a pipeline needs it.

    template: Template = Template(
        (TEMPLATES / "init" / f"{service}.yml.j2").read_text(encoding="utf-8"),
        variable_start_string="<<",  # GitHub has a use for double braces.
        variable_end_string=">>",
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    on_github = _ON_GITHUB.fullmatch(origin.url) if origin and origin.ref else None
    return template.render(
        path=json.dumps(path, ensure_ascii=False), origin=origin, action=on_github and on_github[1]
    )


def _place_in_repository(project: Path) -> tuple[Path, str]:
    """Return the repository's root and the project's path from there. Outside git, the two are one."""
    folder = project.resolve()
    root = work_tree_above(folder) or folder
    path = folder.relative_to(root).as_posix()
    if "$" in path or not path.isprintable():
        raise UsageError(f"a pipeline cannot name the folder {path}: it holds `$` or a control character")
    return Path(os.path.relpath(root)), path


def _parse_address(address: str) -> GitAddress | None:
    found = _ADDRESS.fullmatch(address)
    return found and GitAddress(found["url"], found["ref"])


def _installed_from() -> GitAddress | None:
    """pip records the address and the commit when it installs from git (PEP 610)."""
    from importlib import metadata

    try:
        record = json.loads(metadata.distribution("lineagec").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    source = record.get("vcs_info", {})
    if source.get("vcs") != "git" or record["url"].startswith("file:"):  # No runner has this disk.
        return None
    return _parse_address(f"{record['url']}@{source['commit_id']}")
