"""Resource templates, and the Jinja2 templates of what lineagec writes."""
