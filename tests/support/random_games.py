"""Writes games at random that are small enough to play out in full, and claims about them.

The most telling claim is one that is only just true or only just false, so bounds are set from a survey.
"""

import re

from support.random_rules import TABLE, random_rules

PACKS = (
    "[jack, queen] in [hearts], king in [spades]",
    "[jack, king] in [hearts, spades]",
    "jack in [hearts], 2 of king in [spades], queen in [spades]",
    "[jack, queen] in [hearts, spades], king in [spades]",
)
# The cards that `random_rules` names.
WILD_PACK = "jack in [hearts], [queen, king] in [spades], joker"

# `<kind>` stands for a phrase of that kind, `$` for a new name, and `@` for the player whose turn it is.
PHRASES = {
    "small": ["0", "1", "1", "2", "2", "3"],
    "seat": ["@", "@", "left(@)", "lead", "seat(0)", "seat(1)"],
    "pile": ["stock", "heap[1]", "heap[2]", "heap[1 + n mod 2]"],
    "zone": ["hand[<seat>]", "hand[@]", "stock", "heap[1]", "<pile>"],
    "compare": ["==", "!=", "<", "<=", ">", ">="],
    "suit": ["hearts", "spades", "trumps"],
    "number": [
        *("n", "score[<seat>]", "count(<zone>)", "count(<zone>)", "count(<zone>) <sign> count(<zone>)"),
        "sum(worth($) for $ in <zone>)",
        "sum($.order - n for $ in <zone>)",
        "count($ for $ in <zone> where <test>)",
        "count($ for $ in deck where $ in <zone> and <test>)",
        "sum(count(hand[$]) for $ in seats)",
        "max(count(hand[$]) for $ in seats)",
        "sum(score[$] for $ in seats) <sign> n",
        "(count(<zone>) - <small>) / <divisor>",
        "(n - count(<zone>)) mod <divisor>",
        "n * count(<zone>)",
        "(count(<zone>) if <condition> else n)",
    ],
    "sign": ["+", "-"],
    "divisor": ["2", "3", "(0 - 2)"],
    "test": ["$.suit == <suit>", "$.order <compare> <small>", "worth($) > n", "mark[$]", "$ != shown"],
    "condition": [
        *["<number> <compare> <small>"] * 3,
        *("count(<zone>) > 0", "lead == <seat>", "shown != none", "JH in <zone>", "trumps == <suit>"),
        "<number> <compare> <number>",
        "any(<test> for $ in <zone>)",
        "(count(stock) > 0 and (top of stock).suit == <suit>)",
        "(shown != none and shown in <zone>)",
        "(<condition> or <condition>)",
        "not (<condition>)",
    ],
    "onto": ["to <zone>", "to <zone>", "under <pile>"],
    "statement": [
        *("n = (n + <small>) mod 4", "n = min(n + 1, 3)", "n = (<number>) mod 3", "lead = <seat>"),
        "score[<seat>] = (score[@] + <number>) mod 3",
        "lead = best $ in seats from lead by sum(worth(c$) for c$ in hand[$])",
        "if count(stock) > 0:\n    move top of stock <onto>",
        "if count(stock) > 0:\n    move top of stock to hand[@]",
        "if count(heap[1]) > 1:\n    move top 2 of heap[1] <onto>",
        "if count(heap[1]) > 0:\n    shown = heap[1][count(heap[1]) - 1]",
        "if count(hand[@]) > 0:\n    move (best $ in hand[@] by worth($)) <onto>",
        "if shown != none:\n    move shown <onto>",
        "move top of <pile> <onto>",
        "move all of <zone> <onto>",
        "move all of ($ for $ in <zone> where <test>) <onto>",
        "move all of heap[1] to stock\nshuffle stock",
        "if count(stock) >= players:\n    deal 1 from stock to hand[$] for $ in seats from lead",
        "for $ in <zone> where <test>:\n    move $ <onto>",
        "if <condition>:\n    <statement>",
        "if <condition>:\n    <statement>\nelse:\n    <statement>",
    ],
    "with_card": [
        *["move card <onto>", "move card to heap[1]"] * 2,
        "move card to heap[2]\nshown = card",
        "move card <onto>\ntrumps = card.suit",
        "mark[card] = not mark[card]\nmove card <onto>",
        "score[@] = (score[@] + worth(card)) mod 4\nmove card to heap[2]",
    ],
    "demand": ["card.suit == <suit>", "card.order <compare> <small>", "not mark[card]", "card != shown"],
    "strength": ["must", "if able", "if able"],
    "choice": [
        *["if count(hand[@]) > 0:\n    @ chooses play"] * 3,
        *("@ chooses play", "@ may play", "@ chooses play or other"),
        "if @ can play:\n    @ chooses play\nelse:\n    <statement>",
    ],
    "other": ["@", "@, k in 0 to n", "@, two_cards in 2 of hand[@]"],
    "exit": [
        *["<statement>"] * 3,
        *("if <condition>:\n    stop round", "if <condition>:\n    restart round"),
        "if <condition>:\n    win lead",
    ],
    "turns": [
        "for p in seats from lead:\n    turn(p)",
        "turn(lead)\nlead = left(lead)",
        "while <going_on>:\n    turn(lead)\n    lead = left(lead)",
    ],
    "going_on": [
        *("any(count(hand[$]) > 0 for $ in seats)", "all(count(hand[$]) > 0 for $ in seats)"),
        *("count(hand[lead]) > 0", "count(stock) > 0", "count(heap[2]) < 2", "n < 3"),
    ],
    "loop": ["while <going_on>", "while <going_on>", "repeat 2", "repeat count(stock)"],
    "ending": ["win lead", "win best $ in seats by score[$]", "if <condition>:\n    win lead"],
    "place": [
        *("always:", "always:", "at end:", "before turn:", "after turn:", "after play:"),
        *("before turn where <condition>:", "at end where <condition>:"),
    ],
    "measure": [
        *["<place> # <number>"] * 5,
        *("# times(turn)", "at end: # times(play) - count(<zone>)"),
        "after turn: # <number> - old(<number>)",
    ],
}
GAME = """\
action play(@, card in hand[@]):
    <with_card>
action other(<other>):
    <statement>
duty manners on play(@, card) when <condition>:
    <strength>: <demand>
step turn(@: player):
    <choice>
    <exit>
"""
MAIN = """\
step round:
    <turns>
main:
    shuffle stock
    deal 1 from stock to hand[p] for p in seats
    <loop>:
        round
    <ending>
"""


def random_game(chance):
    """One in four has the steps of `random_rules`, which use more of the language but often fail."""
    if chance.random() < 0.25:
        rules, pack, players = random_rules(chance, 1).split("tally ")[0], WILD_PACK, 3
    else:
        rules, pack, players = (
            TABLE + fill(chance, GAME, "who"),
            chance.choice(PACKS),
            chance.choice([2, 2, 3]),
        )
    rules = re.sub("pack tiny: .*", f"pack tiny: {pack}", rules).replace("players 3", f"players {players}")
    return rules + fill(chance, MAIN, "lead")


def random_measures(chance, count):
    """Claims about a number, with `#` in place of `max` or `min`."""
    return [fill(chance, "<measure>", "lead") for _ in range(count)]


def random_claims(chance, measures, readings):
    """One claim for each measure, near the edge of its `readings`, and one of every other form."""
    claims = [fill(chance, f"<place> {form}<condition>", "lead") for form in ("", "possible ")]
    for measure, seen in zip(measures, readings, strict=True):
        form, sign, extreme = chance.choice([("max", "<=", max), ("min", ">=", min)])
        place, number = measure.split("# ")
        edge = extreme(seen, default=0) + chance.choice([-1, 0, 0, 1])
        statements = [
            *(f"{form} {number}", f"{form} {number} == {edge}"),
            *(f"{number} {sign} {edge}", f"possible {number} == {edge}"),
        ]
        claims.append(place + chance.choice(statements))
    standard = chance.sample(["never_stuck", "no_errors", "has_outcome", "ends round"], 2)
    return list(dict.fromkeys([*claims, *standard, "game_ends"]))


def fill(chance, form, player):
    names = iter(range(10**6))

    def expand(text, name):
        if "$ in " in text and not text.startswith("$"):
            name = f"x{next(names)}"
        lines = []
        for line in text.replace("$", name).split("\n"):
            margin = "\n" + " " * (len(line) - len(line.lstrip()))

            def phrase(found, margin=margin):
                return expand(chance.choice(PHRASES[found[1]]), name).replace("\n", margin)

            lines.append(re.sub(r"<([a-z_]+)>", phrase, line))
        return "\n".join(lines)

    return expand(form, "").replace("@", player)
