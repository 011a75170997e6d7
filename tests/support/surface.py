"""What cardproof offers to its users, as lines of text. A later release may add lines, and lose none."""

import inspect
import json
from dataclasses import fields

import cardproof as package
from cardproof.check.loader import load
from cardproof.cli.main import main
from cardproof.syntax.diagnostics import Code
from support.command import cardproof
from support.duel import DUEL
from support.rulesets import write_rules
from support.shipped import GAMES, VARIANTS

PUBLIC_OF_RESULT = "claim options verdict as_expected value low high method seconds reason warnings"
EXAMPLE = 'example "A lay":\n    given hand[0] = AH\n    from laying\n    0 lay AH\n'


def api():
    yield from package.__all__
    members = {f"Game.{name}": member for name, member in vars(package.Game).items() if name[0] != "_"}
    yield from members
    functions = {"load": package.load, "verify": package.verify, "Game": package.Game}
    functions |= {name: getattr(package.Game, name[5:]) for name in members}
    for name, function in functions.items():
        if callable(function):
            yield from _signature(name, function)
    yield from (f"View.{field.name}" for field in fields(package.View))
    yield from (f"Ruleset.{name}" for name in ("name", "title") if hasattr(package.Ruleset, name))
    of_result = {*dir(package.Result), *(field.name for field in fields(package.Result))}
    yield from (f"Result.{name}" for name in PUBLIC_OF_RESULT.split() if name in of_result)
    yield from (f"error {code.value}" for code in Code)


def _signature(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    yield f"{name} needs ({', '.join(p.name for p in parameters if p.default is p.empty)})"
    for place, parameter in enumerate(parameters):
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{name} argument {place} is {parameter.name}"
        if parameter.default is not parameter.empty:
            yield f"{name} takes {parameter.name}={parameter.default!r}"


def flags():
    for name in main.list_commands(None):
        parameters = main.get_command(None, name).params
        yield " ".join([name, *(flag for p in parameters for flag in p.opts if flag.startswith("-"))])


def names():
    """Those that a user's variant may replace or refer to."""
    for name in (*GAMES, *VARIANTS, "packs", "tricks"):
        ruleset = load(name)
        tables = ruleset.values, ruleset.steps, ruleset.duties, ruleset.claims, ruleset.packs, ruleset.members
        yield " ".join([name, *sorted({word for table in tables for word in table})])


def json_fields(folder):
    duel, saved = write_rules(folder, DUEL + EXAMPLE, "duel"), folder / "game.json"
    wrong = write_rules(folder, "main:\n    nothing\n", "wrong")
    claims = "--claim", "small_prize", "--claim", "at end: max score[0]"
    commands = [
        ["list"],
        ["check", duel],
        ["check", wrong],
        ["test", duel],
        ["run", duel, "--seed", 1, "--max-steps", 9, "--save", saved],
        ["replay", saved],
        ["simulate", duel, "--games", 20, "--seed", 1],
        ["verify", duel, "--set", "prize=2", *claims],
        ["diff", duel, "--set", "prize=2"],
    ]
    for command in commands:
        yield " ".join([command[0], *sorted(set(_paths(cardproof(*command, "--json").json)))])
    yield " ".join(["saved", *json.loads(saved.read_text())])


def _paths(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from _paths(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from _paths(item, f"{path}.{key}")


def pairs(lines):
    """Each line's first word, alone and with each of the others."""
    return {(words[0], word) for words in map(str.split, lines) for word in words}
