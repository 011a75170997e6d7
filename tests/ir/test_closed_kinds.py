"""An analysis that meets a kind of node or operation that it does not know fails, and never passes it by."""

from dataclasses import dataclass, replace
from typing import get_args

import pytest

from cardproof.engine.symmetry import likeness
from cardproof.ir import build as b
from cardproof.ir import dataflow, graph
from cardproof.ir import program as ir
from cardproof.ir.expr import intern
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.paths import START
from support.rulesets import tiny_program


@dataclass(frozen=True, eq=False)
class Teleport(ir.Effect):
    pass


ANALYSES = {
    "constant slots": dataflow.constant_slots,
    "empty zones": dataflow.empty_zones,
    "live slots": lambda program: dataflow.live_slots(program, True),
    "likeness": lambda program: likeness(program.nodes, program.slots, program.zones, program.cards),
    "expressions": lambda program: [*map(graph.expressions, program.nodes)],
    "the model": lambda program: Model(program).stretch(START),
}


@pytest.fixture
def program(tmp_path):
    return tiny_program(tmp_path, "main:\n    move top of stock to table\n    win 0\n")


@pytest.mark.parametrize("name", ANALYSES)
def test_a_new_kind_of_node(program, name):
    first, *rest = program.nodes
    ANALYSES[name](program)
    with pytest.raises(AssertionError, match="unreachable"):
        ANALYSES[name](replace(program, nodes=(Teleport(first.span, first.next), *rest)))


def test_a_new_kind_of_operation(program):
    strange = intern("peek", (), None, 0, 1)
    branch = ir.Branch(program.nodes[0].span, strange, 0, 0)
    with pytest.raises(AssertionError, match="unreachable"):
        likeness([branch], program.slots, program.zones, program.cards)
    with pytest.raises(AssertionError, match="unreachable"):
        b.reads_cards(strange)


def test_the_union_has_every_kind_of_node():
    kinds = {kind for kind in vars(ir).values() if isinstance(kind, type) and issubclass(kind, ir._Located)}
    assert kinds - {ir._Located, ir.Effect} == set(get_args(ir.Node))
