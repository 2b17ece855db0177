"""The fingerprints of a compilation."""


def fingerprints(compilation):
    """Return that of each column, by its path."""
    assert compilation.build.whole, compilation.findings
    of = compilation.approvals.fingerprints.of
    return {node.path: of(node) for node in compilation.graph.nodes() if node.leaf}
