"""Checks on a finished Graph, one rule a file. `run.py` lists them."""
