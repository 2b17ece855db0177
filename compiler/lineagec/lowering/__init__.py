"""Documents to one Graph. The passes share a Builder, and `lower.py` has their order."""
