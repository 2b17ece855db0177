"""From a Graph to what a command shows."""
