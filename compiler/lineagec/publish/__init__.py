"""Sending what `build` wrote to a server: one HTTP layer, and one client a file."""
