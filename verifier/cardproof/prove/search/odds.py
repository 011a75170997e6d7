"""Has the kernel's methods try a `chance` claim, and notes the one that works."""

from cardproof.ir.program import Program
from cardproof.prove.kernel.evidence import Weighing
from cardproof.prove.kernel.odds.race import GaveUp
from cardproof.prove.kernel.odds.tree import MOST_STEPS
from cardproof.prove.kernel.odds.weighing import probability
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Obstacle
from cardproof.prove.search.context import Context
from cardproof.prove.search.ledger import Ledger

# With a larger pack, a tree with real choices is seldom small. It gets only a glance.
_SMALL_PACK, _GLANCE = 16, 10_000


def count_deals(program: Program, context: Context, ledger: Ledger, prop: Property) -> None:
    _try(program, context, ledger, prop, Weighing(None))


def weigh_tree(program: Program, context: Context, ledger: Ledger, prop: Property) -> None:
    is_hopeless = prop.gauge in context.obstacles and program.cards > _SMALL_PACK
    _try(program, context, ledger, prop, Weighing(_GLANCE if is_hopeless else MOST_STEPS))


def _try(program: Program, context: Context, ledger: Ledger, prop: Property, how: Weighing) -> None:
    try:
        ledger.fractions[prop.gauge] = probability(program, prop.gauge, how, context.check_time)
    except GaveUp as problem:
        if problem.choice is not None:
            context.obstacles[prop.gauge] = Obstacle(problem.choice)
    else:
        ledger.evidence.weighings[prop.gauge] = how
