"""The `cardproof` command. Each subcommand's module is imported only when it is needed."""

import sys
from importlib import import_module
from typing import Any

import click

from cardproof.cli import flags, signals, terminal
from cardproof.cli.statuses import BAD_INPUT, INTERRUPTED
from cardproof.syntax.diagnostics import CardproofError, Code, did_you_mean, error, printable

_COMMANDS = (
    "list",
    "check",
    "verify",
    "test",
    "run",
    "replay",
    "play",
    "simulate",
    "diff",
    "docs",
    "new",
    "lsp",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"cardproof.cli.commands.{cmd_name}").command
        flags.accept_idle(command)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if (
            args[0] not in _COMMANDS
            and not ctx.resilient_parsing
            and (hint := did_you_mean(args[0], _COMMANDS))
        ):
            ctx.fail(f"there is no command `{printable(args[0])}`; {hint}")
        return super().resolve_command(ctx, args)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        terminal.prepare()
        try:
            return super().main(*args, **kwargs)
        except signals.Terminated as stop:
            terminal.say("Stopped.", stderr=True)
            sys.exit(stop.status)
        except SystemExit:
            if terminal.flush():
                raise
        except OSError as problem:
            # If it was the output that failed, flushing says so.
            if terminal.flush():
                place = f"{problem.filename}: " if problem.filename else ""
                title = f"the system refused: {place}{problem.strerror or problem}"
                terminal.say(str(error(Code.FILE, title)), stderr=True)
        sys.exit(BAD_INPUT)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except CardproofError as problem:
            terminal.say(str(problem), stderr=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            terminal.say(stderr=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands)
@click.version_option(package_name="cardproof")
@click.pass_context
def main(context: click.Context) -> None:
    """Write a card game's rules once: play it, prove things about it, publish its rulebook."""
    # The language server has nothing to clear up, and unwinding would wait for its next line of input.
    if context.invoked_subcommand != "lsp":
        context.with_resource(signals.unwinding())
