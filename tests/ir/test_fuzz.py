"""Whatever a file holds, `check` succeeds or gives a diagnostic; and what it accepts can be played."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardproof.check.loader import claim_from_text, load
from cardproof.engine.game import Game
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.ir.validate import validate
from cardproof.syntax import grammar
from cardproof.syntax.diagnostics import CardproofError
from support.command import LONG
from support.random_rules import random_rules
from support.rulesets import TINY_TABLE, write_rules

# Every kind of declaration, in few words.
SEED = (
    TINY_TABLE
    + '''
kind side: us | them
option mode: fast | none = fast
option goal: 1 to 2 = 1
default goal = 2
require goal < 9 else "Not {goal}."
var score[side]: number = 0, hidden
var lead: player?
zone heap[1 to goal]: pile, public
def worth(c: card):
    """An ace is {worth(AS)}."""
    reading """So we say."""
    c.order * 2 if c.suit == hearts
    otherwise c.order
replace def worth(c: card) = inherited(c) + count([])
action play(p, q: player, cs in 1 to 2 of hand[p] where mode == fast):
    move all of cs under table
    lead = best r in seats from q by count(hand[r]) then lowest r
action skip(p, s in side) alongside play:
    score[s] += 1
    stop turn
advice low on play(p, q, cs) when p can skip:
    if able: max(worth(c) for c in cs) < 5
replace advice low on play(p) when goal > 1:
    must: inherited or p == 0
step turn(p: player):
    p may play(left(p))
after turn(p):
    show hand[p] to p
tally turns: number = 0
    after turn:
        turns += old(count(table))
main:
    deal 2 from stock to hand[p] for p in seats
    for p in seats where lead != p:
        turn(p)
    win lead if lead != none else 0
false claim long when players == 2:
    at end where 0 in winners: max turns + times(skip in turn) == 2
drop claim game_ends
example "One" with goal = 1:
    given hand[0] = AS KS, lead = 0
    from turn(0)
    0 play AS
    expect table == [AS]
'''
)
_PIECES = re.compile(r'"""|\w+|\n *|[^\w\s]=?| ')
EXAMPLES = 40 if LONG else 1
WORDS = sorted(
    {*grammar.spellings().values(), *_PIECES.findall(SEED), "[]", "99", "deck", "JK", "“", "\t", "{"}
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def is_accepted(folder, content):
    path = folder / "fuzzed.cards"
    path.write_bytes(content)
    try:
        ruleset = load(path)
        validate(ruleset)
        if not ruleset.is_library:
            game = Game(lower(configure(ruleset)), max_steps=50)
            for _ in range(10):
                if game.status == "playing":
                    game.play_bot()
    except CardproofError as problem:
        assert str(problem).startswith("error[E0")
        assert not re.search(r"\b(_EOL|_INDENT|_DEDENT|STRAY|Token|anything at all)\b", str(problem))
        return False
    return True


def mutated(text, chance, keeps_syntax):
    pieces = _PIECES.findall(text)
    operands = [at for at, piece in enumerate(pieces) if piece.isalnum() and piece not in grammar.keywords()]
    for _ in range(chance.choice([1, 1, 2, 3])):
        if keeps_syntax:
            others = [pieces[chance.choice(operands)], "none", "[]", "only([])", "deck", "99", "true", "JK"]
            pieces[chance.choice(operands)] = chance.choice([others[0], chance.choice(others)])
        else:
            at, word = chance.randrange(len(pieces)), chance.choice(WORDS)
            pieces[at : at + chance.randrange(4)] = chance.choice([[], [word], [" ", word, " "]])
    return "".join(pieces)


def test_the_seed_is_sound(folder):
    assert is_accepted(folder, SEED.encode())


def test_an_index_is_checked_though_its_pile_is_an_item_of_nothing(folder):
    assert not is_accepted(folder, f"{SEED}after turn:\n    show only([])[deck]\n".encode())


@settings(max_examples=100 * EXAMPLES)
@given(st.binary() | st.text().map(lambda text: f'library "L"\n{text}'.encode()))
def test_any_bytes(folder, content):
    is_accepted(folder, content)


@settings(max_examples=120 * EXAMPLES)
@given(st.randoms(use_true_random=True), st.booleans())
def test_a_sound_ruleset_with_a_few_words_changed(folder, chance, keeps_syntax):
    is_accepted(folder, mutated(SEED, chance, keeps_syntax).encode())


@settings(max_examples=30 * EXAMPLES)
@given(st.integers())
def test_a_random_ruleset_with_a_few_names_changed(folder, seed):
    chance = random.Random(seed)
    is_accepted(folder, mutated(random_rules(chance, depth=1), chance, keeps_syntax=True).encode())


@pytest.fixture(scope="module")
def ruleset(folder):
    return load(write_rules(folder, SEED))


@settings(max_examples=200 * EXAMPLES)
@given(st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join) | st.text())
def test_any_claim_on_the_command_line(ruleset, text):
    try:
        lower(configure(ruleset), [claim_from_text(ruleset, text)])
    except CardproofError as problem:
        assert str(problem).startswith("error[E0")
