"""The targets, one a file. `targets.py` lists them."""
