"""Looks for a proof that players with a habit keep a step going from every deal."""

import json

from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.ending.stalemates import GOES_ON, stalled
from cardproof.prove.kernel.evidence import Evidence, Stalemate, to_json
from cardproof.prove.search.context import Context
from cardproof.prove.search.invariants.strategies import QUICK
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.proof_searches import ProofSearches

# Such games never end, so each takes hundreds.
_PAUSES = 4_000


def find_stalemate(outer: Context, step: str, habit: frozenset[str]) -> Stalemate | None:
    game, evidence = stalled(outer.program, step, habit), Evidence()
    context, ledger = Context(Model(game), evidence.lemmas), Ledger(game, evidence)
    context.deadline = outer.deadline
    context.samples.extend_to(_PAUSES)
    if (GOES_ON.gauge, GOES_ON.upward) in context.samples.extremes:
        return None
    proofs = ProofSearches(context, ledger, effort=1, is_careful=True)
    proofs.infer(QUICK, GOES_ON)
    return Stalemate(step, habit, json.dumps(to_json(evidence))) if ledger.is_settled(GOES_ON) else None
