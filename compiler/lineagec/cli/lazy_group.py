"""A group of commands that imports each only when it is run, to keep start-up short."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

import click

from lineagec.diagnostics.wording import did_you_mean, printable


class LazyGroup(click.Group):
    def __init__(self, *arguments: Any, modules: Mapping[str, str], **options: Any) -> None:
        """`modules` has, for each command's name, the module whose `command` it is."""
        super().__init__(*arguments, **options)
        self._modules = modules

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.load(cmd_name) if cmd_name in self._modules else None

    def load(self, name: str) -> click.Command:
        command: click.Command = import_module(self._modules[name]).command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self._modules and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"there is no command `{printable(args[0])}`.{did_you_mean(args[0], self._modules)}")
        return super().resolve_command(ctx, args)
