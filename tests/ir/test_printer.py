"""The IR as text."""

import pytest

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.printer import show_expression, show_program
from support.command import cardproof
from support.rulesets import tiny_program, write_rules

RULES = """\
var n: number = 0
var m: number = 0
var lead: player = 0
var held: card = AS
var heap[3 to 5]: number = 0
var result: bool = false
main:
    result = {}
"""


def lowered(folder, source):
    program = tiny_program(folder, RULES.format(source))
    assignment = next(node for node in program.nodes if isinstance(node, ir.Assign))
    return program, assignment.changes[0][1]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("n - 2 * m + 1 > 0", "n - 2 * m + 1 > 0"),
        ("(n + 1) * m <= n / (m * n)", "(n + 1) * m <= n / (m * n)"),
        ("not (n == 1 or m != 2) and n < m", "not (n == 1 or m != 2) and m > n"),
        ("(n if result else m) < 3", "(n if result else m) < 3"),
        ("top of stock == held", "card_at(stock, 0) == held"),
        ("held in hand[lead]", "zone_of(held) == hand[lead]"),
        ("held in table", "zone_of(held) == table"),
        ("held.suit == spades", "held in {JS QS KS AS}"),
        ("heap[4] == heap[4 if result else 5]", "heap[4] == heap[4 if result else 5]"),
        ("sum(c.order for c in hand[1]) == n", "sum(@1.order for @1 in hand[1]) == n"),
    ],
)
def test_an_expression_is_infix_with_names(tmp_path, source, text):
    shown = show_expression(*lowered(tmp_path, source))
    assert shown == text


def test_a_shared_part_is_written_once(tmp_path):
    total = "sum(c.order * n for c in hand[lead])"
    assert show_expression(*lowered(tmp_path, f"{total} * {total} == 4")) == (
        "$1 * $1 == 4 where $1 = sum(@1.order * n for @1 in hand[lead])"
    )


def test_a_deep_expression_takes_room_in_step_with_its_depth(tmp_path):
    program, test = lowered(tmp_path, "n == m")
    depth, (deep, _) = 12_000, test.args
    for _ in range(depth):
        deep = b.multiply(deep, deep)
    assert depth < len(show_expression(program, deep)) < 50 * depth


def test_nodes_stand_under_their_source_lines(tmp_path):
    rules = "action play(p, c in hand[p]):\n    move c to table\nmain:\n    0 chooses play\n"
    text = "\n".join(show_program(tiny_program(tmp_path, rules)))
    assert "zone stock: pile, hidden, holds the pack" in text
    assert "offer play; goto 3\n           for @1 in hand[0]\n           c#3 := @1\n" in text
    assert "tiny.cards:10: move c to table\n    5  move c#3 to table" in text


def test_the_command_shows_claims_and_disarms_text(tmp_path):
    rules = write_rules(tmp_path, "main:\n    win 0  # [bold]\u202e\nclaim few:\n    count(table) < 3\n")
    done = cardproof("check", rules, "--show-ir")
    assert done.status == 0
    assert "probe gauge 4: count(table) < 3" in done.stdout
    assert "win 0 # [bold]\ufffd" in done.stdout
    assert cardproof("check", rules, "--show-ir", "--json").status == 2
