"""An error that a variant brings on in bundled rules points into the variant, and says what it broke."""

import pytest

from cardproof.check.loader import load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.ir.validate import validate
from cardproof.prove.claims import property_for
from cardproof.syntax.diagnostics import CardproofError
from support.rulesets import write_rules


def problems(tmp_path, text, then=validate):
    with pytest.raises(CardproofError) as caught:
        then(load(write_rules(tmp_path, text, "mine")))
    return caught.value.diagnostics


@pytest.mark.parametrize(
    ("game", "lines", "blamed", "words"),
    [
        (
            "thousand",
            "replace def opening_bid = 120 if dealer == 0 else 100",
            "dealer",
            "the prose of the step",
        ),
        ("thousand", "replace def opening_bid = number(winning)", "winning", "needs a constant"),
        ("thousand", "replace def opening_bid = hearts", "opening_bid", "is a suit"),
        ("thousand", "drop def opening_bid", "opening_bid", "nothing is called `opening_bid`"),
        ("thousand", "replace option bid_cap: hand | none = hand", "bid_cap", "`flat_400`"),
        ("hearts", 'replace kind suit: clubs "K" | diamonds "D" | hearts "H" | spades "S"', "suit", "`2C`"),
        ("linger-longer", "replace var led: number = 0", "led", "of Tricks"),
        ("linger-longer", 'replace kind rank: low "L" | high "G"', "rank", "is not a rank"),
        ("durak", "default stalemate = -1", "stalemate", "cannot be below zero"),
        ("durak", "before main:\n    throw_in(0, top of stock)", "throw_in", "is not under way"),
        ("durak", "replace players 1", "players", "no seat 1"),
    ],
)
def test_the_error_is_in_the_variant_and_shows_the_bundled_line(tmp_path, game, lines, blamed, words):
    found = problems(tmp_path, f'variant "Mine" of {game}\n{lines}\n')
    for problem in found:
        assert problem.span.source.name.endswith("mine.cards")
        assert problem.span.line > 1
        assert not problem.related[0][0].source.name.endswith("mine.cards")
    assert any(blamed in problem.span.text and words in problem.title for problem in found)


def test_a_command_that_only_plays_traces_it_too(tmp_path):
    text = 'variant "Mine" of durak\nreplace players 1\n'
    (problem,) = problems(tmp_path, text, lambda ruleset: lower(configure(ruleset)))
    assert (problem.span.line, problem.hint) == (2, "the number of players is set here")


def test_a_value_from_the_command_line_is_not_laid_to_the_variant(tmp_path):
    text = 'variant "Mine" of durak\ndefault stalemate = 3\n'
    (problem,) = problems(tmp_path, text, lambda ruleset: configure(ruleset, None, {"stalemate": -1}))
    assert problem.span.source.name.endswith("durak.cards")


@pytest.mark.parametrize(
    ("lines", "purpose"),
    [
        ("var late: number = n", "the starting value of the var `late`"),
        ("zone heap[1 to n]: set, public", "the index of the zone `heap`"),
        ("option goal: number = n", "the default of the option `goal`"),
        ('require n == 0 else "No."', "a `require`"),
        ("claim c when n > 0:\n    true", "the `when` of the claim `c`"),
        ("claim c:\n    max n == n", "the figure of the claim `c`"),
        ('step s:\n    """Now {n}."""', "the prose of the step `s`"),
    ],
)
def test_an_error_says_what_needs_the_constant(tmp_path, lines, purpose):
    def decide_too(ruleset):
        validate(ruleset)
        property_for(0, ruleset.claims["c"], configure(ruleset))

    (problem,) = problems(tmp_path, f"var n: number\nmain:\n    win 0\n{lines}\n", decide_too)
    assert (problem.title, problem.span.text) == (
        f"this changes during a game, but {purpose} needs a constant",
        "n",
    )


@pytest.mark.parametrize(
    ("wrong", "mended"),
    [
        ("rank[3]", "first x in rank where number(x) == 3"),
        ("rank(n)", "first x in rank where number(x) == n"),
        ("suit(c)", "c.suit"),
        ("cs[0]", "first x in cs"),
        ("hand[0][0]", "first c in hand[0]"),
        ("seats[n]", "seat(n)"),
        ("[c.suit, c.order] < [n]", "number(c.suit)"),
        ("best x in cs by [c.suit]", "number(c.suit)"),
    ],
)
def test_a_hint_gives_something_that_works(tmp_path, wrong, mended):
    rules = "main:\n    win 0\ndef size = count(top 3 of stock)\ndef f(n: number, c: card, cs: cards) = "
    (problem,) = problems(tmp_path, rules + wrong)
    assert f"`{mended}`" in problem.hint
    validate(load(write_rules(tmp_path, rules + mended)))
