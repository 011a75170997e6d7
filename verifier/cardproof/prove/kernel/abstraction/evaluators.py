"""Finds the sums that only work out what cards score, which would swamp every query that reads a score."""

from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.prove.kernel.templates import template_of


def evaluators(program: ir.Program) -> set[Expr]:
    """The nested sums over groups that go into a variable, and that no rule tests or moves cards by."""
    stored = (e for node in program.nodes if isinstance(node, ir.Assign) for e in graph.expressions(node))
    acting = (node for node in program.nodes if isinstance(node, ir.Branch | ir.Choose | ir.MoveAll))
    tested = set(subexpressions(e for node in acting for e in graph.expressions(node)))
    return {e for e in subexpressions(stored) if e.op is Op.SUM and e not in tested and _is_nested(e)}


def _is_nested(total: Expr) -> bool:
    source, body = total.args
    if source.op is Op.SUBSETS:
        return body.height > 0
    return source.is_group and template_of(total).depth > 1
