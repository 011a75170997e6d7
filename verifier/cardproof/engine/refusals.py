"""Says why a move cannot be made."""

from cardproof.engine import phrases
from cardproof.engine.machine import Machine, read_move
from cardproof.ir.configure import render

_MOST_LISTED = 24


def why_not(machine: Machine, text: str) -> str:
    """For a move that is not legal at this choice: the duty against it, or else what can be done."""
    setup = machine.program.setup
    forbidden = {machine.write(move): duty for move, duty in machine.forbidden().items()}
    if (meant := read_move(machine.program, text, forbidden)) is not None:
        duty = setup.ruleset.duties[forbidden[meant]]
        rule = f"the rule `{duty.name.text}`"
        return f"{rule} says: {render(duty.doc.prose, setup)}" if duty.doc.prose else f"{rule} forbids it"
    legal = [machine.write(move) for move in machine.moves()]
    more = len(legal) - _MOST_LISTED
    rest = f" and {phrases.counted(more, 'other move')}" if more > 0 else ""
    return f"seat {machine.mover()} can choose from: {', '.join(legal[:_MOST_LISTED])}{rest}"
