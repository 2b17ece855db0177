"""Values derived from a Graph, which rules, back ends and analyses share."""
