"""Changing sources in place, with their comments kept."""
