"""The SQL and the dbt projects that a repository already holds, as `inputs` for a new project."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import yaml

from lineagec.errors import UsageError
from lineagec.inputs.sql.dialects import required_dialect
from lineagec.model.template import levels_above_tables
from lineagec.project.git_tree import Repository, work_tree_above
from lineagec.project.input_files import SQL_SUFFIXES, is_hidden
from lineagec.project.location import relative_to
from lineagec.project.templates import Templates
from lineagec.project.tree import DiskTree

BASE_TARGET = "target-base"

_OTHERS_CODE = {"node_modules", "site-packages", "dbt_packages", "dbt_modules"}
_TEST_FOLDERS = {"test", "tests", "testdata", "fixtures"}
_USUAL_SCHEMAS = {"postgres": "public", "redshift": "public", "snowflake": "PUBLIC", "tsql": "dbo"}


class Material(NamedTuple):
    """What can be an input. Paths start at the new project's folder."""

    sql: Sequence[str] = ()
    manifests: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.sql or self.manifests)


def find_material(project: Path) -> Material:
    """Look wherever an input may lie: in the git work tree, or else in the project's folder."""
    top = _top(project)
    try:
        names = Repository(top).unignored() if (top / ".git").exists() else DiskTree(top).files()
    except UsageError:  # A project can be started where there is nothing to look at.
        return Material()
    files = [PurePosixPath(name) for name in sorted(names) if not is_hidden(name)]
    files = [file for file in files if _OTHERS_CODE.isdisjoint(file.parts)]
    dbt = [file.parent for file in files if file.name == "dbt_project.yml"]
    scripts = (
        file
        for file in files
        if file.suffix.lower() in SQL_SUFFIXES and not any(map(file.is_relative_to, dbt))
    )
    found = dict.fromkeys(_widest_path(file, dbt) for file in scripts)
    # Fixtures drop and redefine the real tables.
    sql = [each for each in found if each.name not in _TEST_FOLDERS] or list(found)
    return Material(
        [_from_project(project, top / each) for each in sql],
        [_from_project(project, top / each / "target/manifest.json") for each in dbt],
    )


def _widest_path(file: PurePosixPath, dbt: Sequence[PurePosixPath]) -> PurePosixPath:
    """A folder also takes in the files that come later, but it must not hold dbt's models."""
    folders = (each for each in file.parents[-2::-1] if not any(own.is_relative_to(each) for own in dbt))
    return next(folders, file.with_name(f"*{file.suffix}"))


def named_material(project: Path, sql: Sequence[Path], dbt: Sequence[Path]) -> Material:
    """Take the paths of a command line. One of `dbt` is a dbt project, its target folder or its manifest."""
    top = _top(project)
    for path in (*sql, *dbt):
        if not path.resolve().is_relative_to(top):
            limit = "git work tree" if (top / ".git").exists() else "folder, since there is no git work tree"
            raise UsageError(f"{path} cannot be an input: it is outside the project's {limit}")
    targets = (each / "target" if (each / "dbt_project.yml").exists() else each for each in dbt)
    manifests = (each if each.is_file() else each / "manifest.json" for each in targets)
    return Material(*([_from_project(project, each) for each in paths] for paths in (sql, manifests)))


def usual_home(project: Path, dialect_name: str) -> str:
    """Return a value for `into` that has the levels of the dialect's technology."""
    dialect = required_dialect(dialect_name)
    template = Templates().get(dialect.technology)
    names = {"Server": "localhost", "Schema": _USUAL_SCHEMAS.get(dialect.grammar, "main")}
    levels = levels_above_tables(template) if template else ["Server", "Database", "Schema"]
    return "/".join(["", dialect.technology, *(names.get(level, "db") for level in levels)])


def inputs_setting(material: Material, dialect: str, into: str) -> str:
    """Return the key `inputs`, as YAML."""
    entries: list[dict[str, object]] = [{"dbt": each, "base": _base_of(each)} for each in material.manifests]
    if sql := list(material.sql):
        entries.insert(0, {"sql": sql if sql[1:] else sql[0], "dialect": dialect, "into": into})
    return yaml.safe_dump({"inputs": entries}, sort_keys=False, allow_unicode=True)


def _base_of(manifest: str) -> str:
    """`diff` takes `base` from the base commit's settings, so it has to be there from the start."""
    path = PurePosixPath(manifest)
    home = path.parent.parent if path.parent.name == "target" else path.parent
    return str(home / BASE_TARGET / path.name)


def missing_manifests(project: Path, material: Material) -> Iterator[str]:
    for path in (project.resolve() / each for each in material.manifests):
        if not os.path.exists(os.path.normpath(path)):  # noqa: PTH110 - the project's folder may not exist yet
            yield f"Run `dbt docs generate` first, which writes {os.path.relpath(path)}."


def _top(project: Path) -> Path:
    return work_tree_above(project.resolve()) or project.resolve()


def _from_project(project: Path, path: Path) -> str:
    return relative_to(project.resolve(), path.resolve()) or "."
