"""What the tests of invariant inference start from."""

import numpy as np

from cardproof.ir import build as b
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.search.context import Context
from cardproof.prove.search.invariants.features import Feature
from support.deciding import DRAWING, program_with


def number(slot, shape=None, seats=()):
    return Feature(b.load(b.const(slot), 0, 100), shape or slot, seats)


def rows(values):
    return np.array(list(values), np.int64)


def sampled(folder, claim, rules=DRAWING):
    """A context that has seen a few games, and the first loop head."""
    context = Context(Model(program_with(folder, rules, claim)), [])
    context.samples.extend_to(100)
    return context, context.model.sources[1]
