"""Finding a project, and reading its settings, templates and sources."""
