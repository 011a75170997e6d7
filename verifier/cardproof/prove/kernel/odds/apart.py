"""Keeps the probes of `chance` claims from the provers, which take hints from every probe that they see."""

from dataclasses import replace

from cardproof.engine.per_program import per_program
from cardproof.ir import program as ir


def without_odds(program: ir.Program) -> ir.Program:
    """Its nodes have the same numbers, and it plays the same games."""
    return _stripped(program) if any(gauge.is_chance for gauge in program.gauges) else program


@per_program
def _stripped(program: ir.Program) -> ir.Program:
    def kept(node: ir.Node) -> ir.Node:
        if isinstance(node, ir.Probe) and program.gauges[node.gauge].is_chance:
            return ir.Assign(node.span, node.next, ())
        return node

    return replace(program, nodes=tuple(map(kept, program.nodes)))
