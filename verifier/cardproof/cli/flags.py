"""The flags that several commands share."""

from pathlib import Path

import click

from cardproof.ir.setup import OptionValue

_BOTS = click.Choice(["advised", "uniform"])


def _settings(
    _context: click.Context, _flag: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, OptionValue]:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"`{pair}` should read OPTION=VALUE")
    return {name.strip(): value.strip() for name, _, value in (pair.partition("=") for pair in pairs)}


players = click.option("--players", type=int, metavar="N", help="The number of players.")
options = click.option(
    "--set", "options", multiple=True, callback=_settings, metavar="OPTION=VALUE", help="Choose an option."
)
variants = click.option("--with", "variants", multiple=True, metavar="VARIANT", help="Add a house rule.")
seed = click.option("--seed", type=int, metavar="N", help="The same seed gives the same games.")
as_json = click.option("--json", "as_json", is_flag=True, help="Write JSON to standard output.")
jobs = click.option("--jobs", type=click.IntRange(1), metavar="N", help="Workers; one per core by default.")
no_cache = click.option("--no-cache", is_flag=True, help="Neither read nor write stored evidence.")
bot = click.option(
    "--bot",
    type=_BOTS,
    default="advised",
    help="Whether bots follow the advice.",
)
deal = click.option("--deal", metavar="CARDS", help='Set the first deal, as in "AS KH / 7C 8C".')
save = click.option(
    "--save", type=click.Path(path_type=Path), metavar="FILE", help="Write the game to a file."
)
max_steps = click.option(
    "--max-steps", type=click.IntRange(1), metavar="N", help="Stop a game after N turns of its loops."
)


def accept_idle(command: click.Command) -> None:
    """Lets a script give every command the shared flags that say how to work, needed or not."""
    taken = {name for parameter in command.params for name in parameter.opts}
    for name, type_ in (
        ("--seed", int),
        ("--jobs", click.IntRange(1)),
        ("--bot", _BOTS),
        ("--no-cache", None),
    ):
        if name not in taken:
            idle = click.Option([name], type=type_, is_flag=type_ is None, hidden=True, expose_value=False)
            command.params.append(idle)
