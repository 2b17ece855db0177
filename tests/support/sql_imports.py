"""Running the SQL importer in memory, and reading what it found as short lines of text."""

from lineagec.importing import imported
from lineagec.inputs.sink import Input
from lineagec.inputs.sql.dialects import dialect_named
from lineagec.inputs.sql.home import catalogue_at
from lineagec.inputs.sql.reader import SqlReader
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
    def __init__(self, dialect, *scripts, flatten=False):
        def read(sink):
            sources = sink.problems.sources
            files = [sources.add(f"{n}.sql", f"{n}.sql", tidy(text)) for n, text in enumerate(scripts)]
            catalogue = catalogue_at(sink, dialect_named(dialect), ["DB", "h", "d", "s"], files[0].start)
            catalogue.flatten = flatten
            reader = SqlReader(catalogue, sink.problems)
            reader.declare(files)
            reader.connect()

        lowered = imported.Imported(Input("sql", read))
        self.graph, self.findings, self.place = (
            lowered.graph,
            lowered.findings(),
            lowered.problems.sources.place,
        )
        self.nodes = {short(node): node for node in self.graph.nodes()}
        self.edges = {(short(e.source), short(e.target), e.type): e.details for e in self.graph.edges}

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
