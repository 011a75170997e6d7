"""Every game and variant in rules/, found by looking, and the tables at which to try each."""

from functools import cache
from itertools import combinations

from cardproof.check.loader import load
from cardproof.ir.configure import configure, option_choices, table_sizes
from cardproof.syntax.diagnostics import CardproofError, Code
from support.command import LONG, ROOT

GAMES = sorted(path.stem for path in (ROOT / "rules").glob("*.cards"))
VARIANTS = sorted(path.stem for path in (ROOT / "rules" / "variants").glob("*.cards"))


@cache
def shipped(name):
    """`name` may stack variants, as in `barrel+bomb`."""
    game, *variants = name.split("+")
    return load(game, variants)


def setups(name):
    """A few tables that between them have every size and option value; in the long mode, every pairing."""
    ruleset = shipped(name)
    usual = configure(ruleset).options
    choices = {"players": table_sizes(ruleset), **{o: option_choices(ruleset, o) for o in ruleset.options}}
    choices = {o: sorted(values, key=usual[o].__ne__) for o, values in choices.items() if values}
    wanted = [
        {option: values[index % len(values)] for option, values in choices.items()}
        for index in range(max(map(len, choices.values())))
    ]
    if LONG:
        changes = [{o: value} for o in ruleset.options for value in choices.get(o, ())[1:]]
        wanted += [{"players": size, **change} for size in choices["players"] for change in [{}, *changes]]
    return [_nearest_allowed(ruleset, options) for options in wanted]


def _nearest_allowed(ruleset, options):
    """Where the rules refuse these values, as few as possible go back to their defaults."""
    for size in range(len(options), 0, -1):
        for kept in combinations(options.items(), size):
            try:
                return configure(ruleset, options=dict(kept))
            except CardproofError as problem:
                if problem.diagnostics[0].code is not Code.REFUSED:
                    raise
    return configure(ruleset)


def moves_to_follow(name, usual):
    """An evaluator that prunes nothing takes long over each move of some games."""
    return usual if LONG else {"gin-rummy": 2, "klondike": 6}.get(name, usual)
