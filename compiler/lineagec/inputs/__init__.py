"""Readers of outside formats, one a folder. Each gives lowering nodes and flows, with their origins."""
