"""Whether two rulesets come to one program at a table, which proves that they play the same."""

from dataclasses import fields, is_dataclass, replace

from cardproof.ir import program as ir
from cardproof.ir.lower import lower
from cardproof.ir.setup import Setup
from cardproof.syntax.diagnostics import Span

# Names that only messages use. Any field that is not listed here counts.
_LABELS: dict[type, tuple[str, ...]] = {
    ir.Program: ("setup", "counters"),
    ir.Zone: ("name", "family"),
    ir.Slot: ("name", "family"),
    ir.Mark: ("step",),
    ir.Head: ("steps",),
    ir.Demand: ("rule",),
    ir.Fail: ("reason",),
}


def is_same_program(first: Setup, second: Setup) -> bool:
    """Node for node, but for places in the text, labels and advice. Equal expressions are one object."""
    return _plain(first) == _plain(second)


def _plain(setup: Setup) -> object:
    duties = {name: duty for name, duty in setup.ruleset.duties.items() if not duty.is_advice}
    program = lower(replace(setup, ruleset=replace(setup.ruleset, duties=duties)))
    return setup.players, setup.pack.names, _unlabelled(program)


def _unlabelled(part: object) -> object:
    if isinstance(part, Span):
        return None
    if isinstance(part, tuple):
        return [_unlabelled(item) for item in part]
    if is_dataclass(part):
        kept = (field.name for field in fields(part) if field.name not in _LABELS.get(type(part), ()))
        return type(part), [_unlabelled(getattr(part, name)) for name in kept]
    return part
