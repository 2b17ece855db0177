"""Sending what a target wrote to its server, one client a file."""
