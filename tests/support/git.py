"""Real git repositories."""

import os
import subprocess


def git(*arguments, cwd=None):
    """With none of the machine's own configuration."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=environment, check=True, capture_output=True, text=True
    ).stdout.strip()


def commit_all(folder):
    if not (folder / ".git").exists():
        git("init", "-b", "main", cwd=folder)
    git("add", "--all", cwd=folder)
    git("commit", "--allow-empty", "-m", "change", cwd=folder)
    return git("rev-parse", "HEAD", cwd=folder)
