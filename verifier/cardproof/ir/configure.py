"""Settles the number of players, the options and the pack, and works out what depends only on them."""

from collections.abc import Mapping
from contextlib import nullcontext

from cardproof.check import types
from cardproof.check.blame import blaming
from cardproof.check.ruleset import Ruleset
from cardproof.ir.lower.constants import constants as constants
from cardproof.ir.lower.constants import evaluator, pack_in_play
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.pack import Pack, build_pack
from cardproof.ir.setup import OptionValue, Setup, write_value, written
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import CardproofError, Code, did_you_mean, error


def table_sizes(ruleset: Ruleset) -> range:
    return range(_players(ruleset).least, _players(ruleset).most + 1)


def option_choices(ruleset: Ruleset, name: str) -> tuple[OptionValue, ...]:
    """Every value of an option; empty for one that takes any number."""
    option = ruleset.options[name]
    type_ = ruleset.scalar_type(option)
    if type_ == types.BOOL:
        return False, True
    return type_.members or tuple(value for value in option.values if isinstance(value, int))


def configure(
    ruleset: Ruleset, players: int | None = None, options: Mapping[str, OptionValue] | None = None
) -> Setup:
    """Values in `options` may be text, as typed on a command line."""
    given = dict(options or {})
    if "players" in given:
        also = _number("players", given.pop("players"))
        if players not in (None, also):
            raise error(Code.OPTION, f"the number of players is given as both {players} and {also}")
        players = also
    for name in given:
        if name not in ruleset.options:
            known = f"its options are {', '.join(ruleset.options)}" if ruleset.options else "it has none"
            hint = did_you_mean(name, ruleset.options) or known
            raise error(Code.OPTION, f"{ruleset.title} has no option `{name}`", hint=hint)
    players = _usual_players(ruleset) if players is None else players
    if players in table_sizes(ruleset):
        # What goes wrong with a value from the command line is no fault of a file.
        with nullcontext() if given else blaming(ruleset):
            return _settle(ruleset, players, given)
    try:
        if 1 <= players <= limits.PLAYERS:
            _settle(ruleset, players, given)
    except CardproofError as problem:
        # The ruleset's own reason says more than its range of players does.
        if problem.diagnostics[0].code is Code.REFUSED:
            raise
    sizes = table_sizes(ruleset)
    allowed = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else sizes[0]
    raise error(
        Code.REFUSED, f"{ruleset.title} is for {allowed} players, not {players}", _players(ruleset).span
    )


def applies(claim: tree.Claim, setup: Setup) -> bool:
    return claim.when is None or bool(constants(setup).constant(claim.when))


def render(prose: tree.Prose, setup: Setup) -> str:
    """Prose with its {expressions} worked out."""
    return _render(prose, constants(setup))


def example_settings(ruleset: Ruleset, example: tree.Example) -> dict[str, OptionValue]:
    """What an example's `with` sets, `players` included."""
    usual = evaluator(ruleset, _usual_players(ruleset))
    return {s.name.text: _decode(ruleset, s.name.text, usual.constant(s.value)) for s in example.settings}


def _render(prose: tree.Prose, lowering: Expressions) -> str:
    return "".join(
        part
        if isinstance(part, str)
        else write_value(
            lowering.constant(part), lowering.ruleset.scalar_type(part), lowering.symbols.known_pack
        )
        for part in prose.parts
    )


def _players(ruleset: Ruleset) -> tree.Players:
    if ruleset.players is None or ruleset.is_library:
        header = ruleset.roots[0].header
        raise error(Code.MISSING, "this is a library, not a game", header.span, "a game can `use` it")
    return ruleset.players


def _usual_players(ruleset: Ruleset) -> int:
    usual, default = _players(ruleset).usual, ruleset.defaults.get("players")
    if default is None:
        return usual
    usual = evaluator(ruleset, usual).constant(default.value)
    if usual not in table_sizes(ruleset):
        hint = "change the range too, with `replace players …`"
        raise error(Code.OPTION, f"{ruleset.title} is not for {usual} players", default.value.span, hint)
    return usual


def _settle(ruleset: Ruleset, players: int, given: dict[str, OptionValue]) -> Setup:
    lowering = evaluator(ruleset, players)
    options: dict[str, OptionValue] = {"players": players}
    for name, option in ruleset.options.items():
        default = ruleset.defaults[name].value if name in ruleset.defaults else option.default
        value = given[name] if name in given else _decode(ruleset, name, lowering.constant(default))
        with lowering.budget.reporting_limits():
            lowering.budget.spend(option, 1 + len(option.values) // 10)
        lowering.symbols.option_values[name] = _encode(ruleset, name, value)
        options[name] = _decode(ruleset, name, lowering.symbols.option_values[name])
    lowering.symbols.known_pack = _pack(lowering)
    for requirement in ruleset.requirements:
        if not lowering.constant(requirement.condition):
            raise error(Code.REFUSED, _render(requirement.message, lowering), requirement.condition.span)
    return Setup(ruleset, players, options, lowering.symbols.known_pack, lowering.symbols.option_values)


def _pack(lowering: Expressions) -> Pack:
    used = pack_in_play(lowering)
    pack = build_pack(lowering.ruleset, used)
    with lowering.budget.reporting_limits():
        lowering.budget.spend(used, len(pack))
    return pack


def _number(name: str, value: OptionValue) -> int:
    try:
        if abs(int(str(value))) <= limits.LARGEST_NUMBER:
            return int(value)
    except ValueError:
        pass
    raise error(Code.OPTION, f"`{name}` takes a whole number, not `{value}`")


def _encode(ruleset: Ruleset, name: str, value: OptionValue) -> int:
    choices = option_choices(ruleset, name)
    if not choices:
        return _number(name, value)
    words = [str(choice).lower() if isinstance(choice, bool) else str(choice) for choice in choices]
    word = str(value).lower() if isinstance(choices[0], bool) else str(value)
    if word not in words:
        at = ruleset.options[name].name.span
        raise error(Code.OPTION, f"`{name}` cannot be `{value}`", at, f"it can be {', '.join(words)}")
    return words.index(word) if isinstance(choices[0], str | bool) else int(word)


def _decode(ruleset: Ruleset, name: str, value: int) -> OptionValue:
    type_ = types.NUMBER if name == "players" else ruleset.scalar_type(ruleset.options[name])
    return bool(value) if type_ == types.BOOL else type_.members[value] if type_.members else value


def changed_options(setup: Setup, equals: str = "=") -> list[str]:
    """Such as "target=500", for each option that is not the default with this many players."""
    try:
        usual = configure(setup.ruleset, setup.players).options
    except CardproofError:
        usual = {"players": setup.players}
    changed = ((name, value) for name, value in setup.options.items() if usual.get(name) != value)
    return [f"{name}{equals}{written(value)}" for name, value in changed]
