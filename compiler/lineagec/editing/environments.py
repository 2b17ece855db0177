"""The same move in a project's other environments, where variables give nodes other names."""

from collections.abc import Iterator
from contextlib import contextmanager

from lineagec.diagnostics.findings import has_errors
from lineagec.editing.edits import CannotEditError
from lineagec.editing.index import Index
from lineagec.editing.relocation import Relocation
from lineagec.model.graph import Node
from lineagec.pipeline import compile_project
from lineagec.project.load import Options
from lineagec.syntax.document import Text


def in_other_environments(relocation: Relocation, options: Options) -> Iterator[tuple[Options, Relocation]]:
    """One for each distinct set of values. A `--var` applies only where the settings give no value."""
    project = relocation.index.compilation.project
    settings, seen = project.settings, [project.variables]
    given = {name: value for name, value in options.variables.items() if name not in settings.variables}
    for environment in (*settings.environments, None):
        if (variables := settings.variables_in(environment) | given) in seen:
            continue
        seen.append(variables)
        other = options._replace(environment=environment, variables=given)
        compilation = compile_project(project.location, other)
        with naming_environment(other):
            if not has_errors(compilation.findings):
                yield other, _translated(relocation, Index(compilation))
            elif environment is not None:  # The defaults alone may be placeholders that are never built.
                raise CannotEditError("the project has errors, so its lineage is not known")


@contextmanager
def naming_environment(options: Options) -> Iterator[None]:
    try:
        yield
    except CannotEditError as refusal:
        name = options.environment
        where = "with the defaults of `vars`" if name is None else f"in the environment `{name}`"
        raise CannotEditError(f"{where}, {refusal}") from None


def _translated(relocation: Relocation, index: Index) -> Relocation:
    node, parent = relocation.node, relocation.parent
    unmoved = Relocation(relocation.index, node, node.parent, node.name)

    def counterpart(original: Node) -> Node:
        path = unmoved.path_to(original)
        if found := index.references.resolve(Text(path, original.origin)):
            return found
        raise CannotEditError(f"`{path}` is not one node")

    other = counterpart(node)
    name = other.name if relocation.name == node.name else relocation.name
    return Relocation(index, other, parent and counterpart(parent), name)
