"""`import`: a Graph, folded and printed as the sources that a person would have written."""
