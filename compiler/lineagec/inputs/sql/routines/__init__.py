"""Procedures, functions, triggers and scripts: lineage through variables, cursors and calls."""
