"""Checks on a finished Graph. `run.py` lists them."""
