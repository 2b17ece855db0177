"""The targets, one a file. `target.py` lists them."""
