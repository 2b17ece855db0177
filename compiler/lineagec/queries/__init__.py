"""Questions about a Graph. Each has one implementation, which every command calls."""
