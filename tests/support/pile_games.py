"""Small games that do all sorts of things to shuffled piles, and note in `n` a few things that they see.

They are aimed at what the exhaustive search leaves undecided, forgets or takes as alike.
"""

import itertools

PACKS = [
    "jack in [hearts, spades, clubs], queen in [hearts, spades]",
    "jack to queen in [hearts, spades]",
    "jack to queen in [hearts, spades], king in [hearts]",
    "ten to ace in [hearts]",
    "2 of [jack] in [spades], jack to queen in [hearts]",
]
PILES = ["stock", "stock", "table", "heap"]
SETS = ["hand[0]", "hand[1]"]
# `n` is always below this.
NOTES = 23

_HEADER = """\
game "Piles"
use packs
players 2
pack few: {pack}
pack few in stock
zone stock: pile, hidden
zone table: pile, public
zone heap: pile, public
zone hand[player]: set, private
var n: number = 0
var kept: card?
action shift(p, c in {source}):
    move c {place}
action mark(p, c in {marked}):
    kept = c
{more}main:
    shuffle stock
"""


def pile_game(chance, with_groups=False):
    writer = (_GroupWriter if with_groups else _Writer)(chance)
    header = _HEADER.format(
        pack=chance.choice(PACKS),
        source=writer.zone(),
        place=writer.place(),
        marked=chance.choice([writer.zone(), "deck"]),
        more=writer.declarations(),
    )
    lines = [line for _ in range(chance.randint(3, 7)) for line in writer.statement()]
    if chance.random() < 0.4:
        body = [line for _ in range(chance.randint(1, 3)) for line in writer.statement()]
        lines += [f"while {writer.observation()} == {chance.randint(0, 2)}:", *_indented(body)]
    lines += [writer.note(), writer.note(), "win 0"]
    return header + "\n".join(_indented(lines)) + "\n"


def _indented(lines):
    return [f"    {line}" for line in lines]


class _Writer:
    def __init__(self, chance):
        self.pick, self.numbers = chance.choice, itertools.count()
        # Rules that name no suit and no card leave cards of one rank alike.
        self.tells_suits = chance.random() < 0.4

    def declarations(self):
        return ""

    def zone(self):
        return self.pick(PILES + SETS)

    def place(self):
        return self.pick([f"to {self.zone()}", f"under {self.pick(PILES)}"])

    def condition(self):
        usual = ["c.order == 1", "c.order > 1", "c != kept", f"c not in {self.zone()}"]
        return self.pick([*usual, "c.suit == hearts"] if self.tells_suits else usual)

    def observation(self):
        pile, zone, depth = self.pick(PILES), self.zone(), self.pick([0, 0, 1, 2])
        found = [
            f"count({zone})",
            f"count({zone})",
            f"count(c for c in {zone} where {self.condition()})",
            f"({pile}[{depth}].order if count({pile}) > {depth} else 0)",
            f"({pile}[{depth}].order if count({pile}) > {depth} else 0)",
            f"number(count({pile}) > {depth} and {pile}[{depth}] == kept)",
            f"number(kept == (first c in {pile} where {self.condition()}))",
            f"number(kept != none and kept in {zone})",
        ]
        if self.tells_suits:
            found += [f"number(QH in {zone})", f"number(QH == (best c in {zone} by c.order))"]
        return self.pick(found)

    def note(self):
        return f"n = (3 * n + {self.observation()}) mod {NOTES}"

    def statement(self):
        pile, zone, count = self.pick(PILES), self.zone(), self.pick([1, 2, 2, 3])
        source = self.pick([zone, zone, "deck"])
        other = self.pick([x for x in PILES + SETS if x != pile])
        guarded = [
            (f"count({pile}) > 0", f"move top of {pile} {self.place()}"),
            (f"count({pile}) > 1", f"move {pile}[1] {self.place()}"),
            (f"count({pile}) > 1", f"kept = {pile}[1]"),
            (f"count({pile}) >= {count}", f"move top {count} of {pile} {self.place()}"),
            (f"count({pile}) >= count({zone})", f"move top count({zone}) of {pile} {self.place()}"),
            (f"count({pile}) >= {count}", f"deal {count} from {pile} to {other}"),
            (f"count({pile}) >= {2 * count}", f"deal {count} from {pile} to hand[p] for p in seats"),
            (f"count({pile}) > 2", f"deal 1 from {pile} to z for z in [{other}, hand[0]]"),
            ("kept != none", f"move kept {self.place()}"),
            ("0 can shift", "0 chooses shift"),
            ("0 can mark", "0 may mark"),
            (f"{self.observation()} > 0", f"move all of {zone} {self.place()}"),
        ]
        plain = [
            f"shuffle {pile}",
            f"move all of {source} {self.place()}",
            f"move all of (c for c in {source} where {self.condition()}) {self.place()}",
            f"move all of (c for c in {source} where {self.condition()}) {self.place()}",
            f"kept = first c in {pile} where {self.condition()}",
            self.note(),
        ]
        if self.tells_suits:
            plain += [f"move QH {self.place()}"] * 2
        return self.pick([*([f"if {test}:", f"    {line}"] for test, line in guarded), *([x] for x in plain)])


class _GroupWriter(_Writer):
    """The cards of a group may lie anywhere, and a group that is kept outlasts their moving."""

    def declarations(self):
        source = f"{self.zone()} + {self.zone()}"
        return (
            f"action lay(p, cs in 1 to 1 + n mod 2 of {source}):\n    move all of cs {self.place()}\n"
            f"action pull(p, c in {self.cards()}):\n    move c {self.place()}\n"
        )

    def cards(self):
        pile, zone = self.pick(PILES), self.zone()
        return self.pick(
            [
                f"{zone} + {self.zone()}",
                f"{zone} + kept",
                f"{zone} - kept",
                f"{zone} + top min(2, count({pile})) of {pile}",
                f"(best g in 2 of {zone} by sum(c.order for c in g))",
                f"{zone} - (split g in 2 of {zone} where sum(c.order for c in g) <= 3)",
            ]
        )

    def observation(self):
        cards = self.cards()
        found = [
            f"count({cards})",
            f"count(c for c in {cards} where {self.condition()})",
            f"count(g for g in 1 to 2 of {cards} where sum(c.order for c in g) == 2)",
            f"number(kept == (first c in {cards} where {self.condition()}))",
        ]
        return self.pick([self.pick(found), super().observation()])

    def statement(self):
        name, pile = f"held{next(self.numbers)}", self.pick(PILES)
        noting = f"n = (3 * n + sum(c.order for c in {name} where c in {self.zone()})) mod {NOTES}"
        found = [
            ["0 may lay"],
            ["0 may pull"],
            [f"move all of ({self.cards()}) {self.place()}"],
            [f"kept = first c in {self.cards()} where {self.condition()}"],
            [f"let {name} = {self.cards()}", f"shuffle {pile}", *super().statement(), noting],
        ]
        return self.pick([self.pick(found), super().statement()])
