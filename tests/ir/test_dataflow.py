"""What the dataflow analyses find at the head of a loop."""

from cardproof.ir import dataflow, graph
from support.rulesets import tiny_program

RULES = """
var dealer: player = 1
var eldest: player = 0
var turning: player = 0
var follower: player = 0
var either: number = 0
var copied: number = 0
main:
    shuffle stock
    eldest = left(left(dealer))
    if (top of stock).rank == ace:
        either = 1
    copied = either + 1
    while count(stock) > 0:
        follower = turning
        turning = left(turning)
        move top of stock to table
    win eldest
"""


def test_what_is_worked_out_from_constants_is_constant(tmp_path):
    program = tiny_program(tmp_path, RULES)
    (head,) = graph.heads(program)
    found = {program.slots[slot].name: value for slot, value in dataflow.constant_slots(program)[head]}
    declared = {"dealer", "eldest", "turning", "follower", "either", "copied"}
    assert {name: found[name] for name in declared & found.keys()} == {"dealer": 1, "eldest": 1}
