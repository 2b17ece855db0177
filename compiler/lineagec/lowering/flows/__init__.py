"""The passes that expand flows, `like` and `copy` to nodes and edges."""
