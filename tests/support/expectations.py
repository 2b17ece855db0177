"""Compiling sources that say which findings they expect.

`# expect: code` on a line wants that finding there, and `# expect: code ~word` wants the word in its message
or hint too. A line may carry several. Any other finding, even a warning, fails the test.

Every case runs in both syntaxes: each source is also printed in the other one, which must give the same.
"""

import re

from lineagec.diagnostics.problems import Problems
from lineagec.formats.manta import manta_attributes, written_details
from lineagec.syntax.parse import parse_source
from lineagec.syntax.printers import SYNTAXES
from tests.support.memory import codes, compile_files, edge_lines, node_types
from tests.support.workspace import tidy

_EXPECTATION = re.compile(r"# expect: (\S+)(?: ~([^#]+))?")


def expect(sources, *, edges=None, nodes=None, attributes=None, **options):
    """Compile a dict of files, or one YAML source, and return the graph.

    `edges` is every edge, one a line. `nodes` gives some paths their type, or None if there is no such node.
    `attributes` is every attribute, as `/a/x: NAME=value` or `/a/x -> /b/x: NAME=value`.
    """
    files = {"p.lineage.yaml": sources} if isinstance(sources, str) else sources
    compilation = compile_files(files, **options)
    _compare_findings(files, compilation.findings)
    _compare_with_other_syntax(files, compilation, options)
    graph = compilation.graph
    if edges is not None:
        assert edge_lines(graph) == _lines(edges)
    if nodes is not None:
        types = node_types(graph)
        assert {path: types.get(path) for path in nodes} == nodes
    if attributes is not None:
        assert attribute_lines(graph) == _lines(attributes)
    return graph


def expect_in_db(declared, *flows, levels="Table, Column", **expected):
    """The same for one resource, `db`. `declared` is the inside of a YAML map, and each flow one line."""
    lines = ["resources:", "  db:", f"    levels: [{levels}]", "    nodes: {"]
    lines += [f"      {line}" for line in tidy(declared).splitlines()]
    lines += ["      }", "flows:", *(f"  - {flow}" for flow in flows)]
    return expect("\n".join(lines), **expected)


def attribute_lines(graph):
    owners = [(node.path, written_details(node)) for node in graph.nodes()]
    for edge in graph.edges:
        arrow = "->" if edge.type == "DIRECT" else f"-{edge.type}->"
        owners.append((f"{edge.source.path} {arrow} {edge.target.path}", edge.details))
    return sorted(
        f"{owner}: {name}={value}"
        for owner, details in owners
        for name, values in manta_attributes(details).items()
        for value in values
    )


def _lines(text):
    return sorted(line.strip() for line in text.splitlines() if line.strip())


def _compare_with_other_syntax(files, compilation, options):
    """A source that has a mistake of syntax or of keys has no counterpart, and stays as it is."""
    translated = dict(files)
    for file in compilation.project.documents:
        problems = Problems()
        document = parse_source(file, problems)
        if not problems:
            del translated[file.path]
            was_grammar = file.path.endswith(".lineage")
            other = SYNTAXES["yaml" if was_grammar else "grammar"]
            translated[f"{file.path}.other{other.suffix}"] = other.print(document).encode()
    twin = compile_files(translated, **options)
    # Printing drops the comments that silence warnings.
    if not any("lineagec: ignore" in file.text for file in compilation.project.documents):
        assert sorted(codes(twin)) == sorted(codes(compilation))
    for view in (node_types, edge_lines, attribute_lines):
        assert view(twin.graph) == view(compilation.graph)


def _compare_findings(files, findings):
    wanted = [
        ((file, number, code), word.strip())
        for file, text in files.items()
        for number, line in enumerate(tidy(text).splitlines(), 1)
        for code, word in _EXPECTATION.findall(line)
    ]
    found = [
        ((each.location.file, each.location.line, each.code), f"{each.message} {each.hint}")
        for each in findings
    ]
    assert sorted(key for key, _ in found) == sorted(key for key, _ in wanted), found
    for key, word in wanted:
        assert any(key == other and word in words for other, words in found), (word, found)
