"""Writes small games at random in which luck matters, and questions about their odds.

Those of random_games.py reach more of the language, but what they read first is seldom in doubt.
"""

import re

_TABLE = """game "Luck"
use packs
players 2
pack small: <pack>
pack small in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone table: pile, public
var lead: player = 0
var n: number = 0
var laps: number = 0
var noted: card?
var owner[card]: player?
action play(p, card in hand[p]<where>):
    move card to table
action lay(p, cs in 1 to 2 of hand[p]):
    move all of cs to table
action pass(p):
    n = (n + <step>) mod 3
action leave(p):
    win p
duty follow on play(p, card) when noted != none:
    «must;if able»: card.suit == noted.suit
step dealing:
    laps = min(laps + 1, 3)
    move all of deck«;; - stock» to stock
    shuffle stock
    deal «1;2;2» from stock to hand[p] for p in seats from lead
step turn:
    <statement>
    <statement>
step round:
    dealing
    <statement>
    turn
main:
    «round;round;round;repeat 2:<>round<>lead = left(lead);repeat 3:<>round;while n != 1:<>round»
    win 0
"""
_FORMS = {
    "pack": [
        "jack to king in [hearts], jack to queen in [spades]",
        "2 of king in [spades], jack to king in [hearts]",
        "jack to queen in [hearts, spades], joker",
        "jack in [hearts, spades], 2 of joker, king in [spades]",
    ],
    "step": ["0", "1"],
    "where": ["", "", " where card.rank != jack"],
    "seat": ["0", "1", "lead"],
    "cards": ["hand[<seat>]", "hand[<seat>]", "table", "stock", "hand[0] + table", "hand[0] + hand[1]"],
    "test": [
        *("c.suit == hearts", "c.rank == king", "c.order > 1", "c == JH"),
        *("c == noted", "noted != none and c.suit == noted.suit", "owner[c] == 0"),
    ],
    "condition": [
        *["any(<test> for c in <cards>)", "count(c for c in <cards> where <test>) == 1"] * 2,
        *("JH in <cards>", "n == 1", "lead == 0", "laps == «0;1;2»", "(top of stock).rank == king"),
        "sum(c.order for c in <cards>) > «2;3;4»",
        "«max;min»(c.order for c in <cards>) == «1;2»",
        "(best c in <cards> by c.order).suit == hearts",
        "(first c in <cards> where <test>) «== none;in hand[0];== JH»",
        "count(g for g in 2 of <cards> where all(a.rank == b.rank for a in g for b in g)) > 0",
        "any(a.suit == b.suit and a.order «>;!=» b.order for a in <cards> for b in <cards>)",
        "(<condition>) «and;or» not (<condition>)",
    ],
    "statement": [
        *("lead = «0;1» if <condition> else lead", "n = number(<condition>)", "noted = top of stock"),
        *("n = random k in «0 to 2;[1, 1, 0]»", "move (random c in hand[<seat>]) to table"),
        *("move top of stock «to;under» table", "move JH to table", "owner[top of stock] = 0"),
        "move (best c in hand[<seat>] by c.order) to table",
        "move all of (c for c in hand[<seat>] where <test>) to «table;hand[1]»",
        "<seat> chooses «play;play or pass;lay;pass or leave»",
        "<seat> may pass",
        "shuffle «stock;table»",
        "if <condition>:<><statement>",
        "if <condition>:<>«restart round;stop round;win 1»",
    ],
    "count": ["laps == 2", "times(turn) == 1", "times(dealing) == 2"],
    "place": ["after dealing", "before turn", "after turn", "after round", "at end", "after play"],
}


def filled(chance, form, margin="", forms=_FORMS):
    while inner := re.search("«([^«»]*)»", form):
        form = form[: inner.start()] + chance.choice(inner[1].split(";")) + form[inner.end() :]
    lines = []
    for line in form.split("\n"):
        deeper = margin + " " * (len(line) - len(line.lstrip())) + "    " * ("<>" in line)
        phrases = re.sub(
            r"<([a-z]+)>", lambda m, at=deeper: filled(chance, chance.choice(forms[m[1]]), at, forms), line
        )
        lines.append(phrases.replace("<>", f"\n{deeper}"))
    return f"\n{margin}".join(lines)


def dealing_game(chance):
    return filled(chance, _TABLE)


def question(chance):
    return filled(
        chance, "<place>«;; where <condition>; where <count> and (<condition>)»: chance <condition>"
    )
