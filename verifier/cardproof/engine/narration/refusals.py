"""Says why a move cannot be made."""

from cardproof.engine.machine import Machine, read_move
from cardproof.engine.narration import phrases
from cardproof.ir.configure import render
from cardproof.ir.setup import Setup
from cardproof.syntax import tree

_MOST_LISTED = 24


def duty_against(machine: Machine, text: str) -> str | None:
    """The name of the duty that rules out this move, if nothing else does."""
    forbidden = {machine.write(move): duty for move, duty in machine.forbidden().items()}
    meant = read_move(machine.program, text, forbidden)
    return meant and forbidden[meant]


def why_not(machine: Machine, text: str) -> str:
    """For a move that is not legal at this choice: the duty against it, or else what can be done."""
    setup = machine.program.setup
    if duty := duty_against(machine, text):
        return _quoted(setup.ruleset.duties[duty], setup) or f"the rule `{duty}` forbids it"
    legal = [machine.write(move) for move in machine.moves()]
    more = len(legal) - _MOST_LISTED
    rest = f" and {phrases.counted(more, 'other move')}" if more > 0 else ""
    choices = f"{machine.mover()} can choose from: {', '.join(legal[:_MOST_LISTED])}{rest}"
    for offer in machine.choice.offers:
        is_meant = text.lower().split()[:1] == [offer.action.lower()]
        if is_meant and (rule := _quoted(setup.ruleset.steps[offer.action], setup)):
            return f"{rule} Seat {choices}"
    return f"seat {choices}"


def _quoted(rule: tree.Definition, setup: Setup) -> str | None:
    prose = [render(part.doc.prose, setup) for part in setup.ruleset.lineage(rule) if part.doc.prose]
    return f"the rule `{rule.name.text}` says: {' '.join(prose)}" if prose else None
