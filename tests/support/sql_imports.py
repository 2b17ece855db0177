"""Running the SQL importer in memory, and reading what it found as short lines of text."""

from lineagec.diagnostics.findings import to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceMap
from lineagec.inputs.draft import Draft
from lineagec.inputs.sql.dialects import dialect_named
from lineagec.inputs.sql.home import catalogue_at
from lineagec.inputs.sql.importer import SqlImporter
from lineagec.model.details import field_values
from tests.support.workspace import tidy


def short(node):
    """`table.column`, with the qualifiers that are not the default ones."""
    return (
        ".".join(each.name for each in node.ancestry()[1:])
        .removeprefix("h.")
        .removeprefix("d.")
        .removeprefix("s.")
    )


def fact(details, field):
    return " | ".join(field_values(details, field))


class Imported:
    def __init__(self, dialect, *scripts):
        sources, problems, self.draft = SourceMap(), Problems(), Draft()
        catalogue = catalogue_at(self.draft, dialect_named(dialect), ["DB", "h", "d", "s"])
        files = [sources.add(f"{n}.sql", f"{n}.sql", tidy(text)) for n, text in enumerate(scripts)]
        SqlImporter(catalogue, problems).run(files)
        self.findings = to_findings(problems, sources, {})
        self.nodes = {short(node): node for node in self.draft.graph.nodes()}
        self.edges = {
            (short(source), short(target), kind): details
            for lineage in self.draft.lineage.values()
            for (source, target, kind), details in lineage.edges.items()
        }

    def sources(self, kind="DIRECT"):
        """For each target, its sources in one string."""
        found = {}
        for source, target, _ in sorted(edge for edge in self.edges if edge[2] == kind):
            found[target] = f"{found.get(target, '')} {source}".strip()
        return found

    def tables(self):
        return {
            name: " ".join(leaf.name for leaf in node.leaves())
            for name, node in self.nodes.items()
            if node.is_table
        }

    def messages(self):
        return [f"{each.location.line}: {each.message}" for each in self.findings]
