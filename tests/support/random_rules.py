"""Writes well-typed rulesets at random, with every kind of expression and statement in them."""

import re

from support.phrases import FEATURES

TABLE = """
game "Random"
use packs
players 3
pack tiny: [jack, queen, king] in [hearts, spades], 2 of joker
pack tiny in stock
zone stock: pile, hidden
zone heap[1 to 2]: pile, public
zone hand[player]: set, private
var n: number = 1
var score[player]: number = 0
var mark[card]: bool = false
var lead: player = 1
var shown: card?
var holder[card]: player?, hidden
var trumps: suit?
def worth(c: card) = c.order * 3 mod 4
def total(cs: cards) = sum(worth(a) for a in cs for b in cs where a.order <= b.order)
"""

# `<type>` stands for a phrase of that type. `<x:type>` binds a new name until the end of the form,
# for the parts after it, and `<x>` is that name. The first list of each type holds its leaves.
FORMS = {
    "number": (
        ["0", "1", "2", "n", "score[<player>]", "count(<zone>)"],
        [
            *(f"(<number> {sign} <number>)" for sign in ("+", "-", "*", "/", "mod")),
            "(-<number>)",
            "abs(<number>)",
            "max(<number>, <number>)",
            "number(<bool>)",
            "number(<player>)",
            "<card>.order",
            "worth(<card>)",
            "total(<cards>)",
            "count(<cards>)",
            "count(<players>)",
            "sum(<numbers>)",
            "min(<numbers>)",
            "(<number> if <bool> else <number>)",
            "(best <x> in <numbers><x:number> where <bool> by <number>)",
        ],
    ),
    "bool": (
        ["true", "(n < 2)", "(count(<zone>) > 1)", "(lead == <player>)", "(shown != none)"],
        [
            *(f"(<number> {sign} <number>)" for sign in ("==", "<", ">=")),
            *(f"(<bool> {word} <bool>)" for word in ("and", "or")),
            "(not <bool>)",
            "mark[<card>]",
            "(holder[<card>] == <player>)",
            "(<card> in <cards>)",
            "(JK in <cards>)",
            "(<card> == <card>)",
            "(<card>.suit == <suit>)",
            "(<player> in <players>)",
            "(<number> in <numbers>)",
            "(<zone> == [<card>])",
            "any(<y> for <x> in <cards><x:card><y=bool>)",
            "all(<y> for <x> in <players><x:player><y=bool>)",
        ],
    ),
    "player": (
        ["lead", "seat(0)", "seat(2)"],
        [
            "left(<player>)",
            "right(<player>, <number>)",
            "seat(<number>)",
            "(<player> if <bool> else <player>)",
            "(best <x> in <players><x:player> by <number> then lowest <bool>)",
            "(first <x> in <players><x:player> where <bool>)",
        ],
    ),
    "card": (
        ["JH", "KS", "QS"],
        [
            "shown",
            "(top of <pile>)",
            "<pile>[<number>]",
            "only(<cards>)",
            "(<card> if <bool> else <card>)",
            "(best <x> in <cards><x:card> by <number>)",
            "(first <x> in <cards><x:card> where <bool>)",
        ],
    ),
    "suit": (["hearts", "trumps"], ["<card>.suit", "(best <x> in suit<x:suit> by <number>)"]),
    "pile": (["stock", "heap[1]", "heap[2]"], ["heap[1 + <number> mod 2]", "(<pile> if <bool> else <pile>)"]),
    "zone": (["hand[<player>]", "<pile>"], ["hand[<player>]", "<pile>", "(<zone> if <bool> else <zone>)"]),
    "cards": (
        ["<zone>", "<zone>", "deck"],
        [
            "<zone>",
            "[<card>, <card>]",
            "(<cards> if <bool> else <cards>)",
            "(<x> for <x> in <cards><x:card> where <bool>)",
            "(<x> for <x> in <zone><x:card> where <bool> by lowest <number>)",
            "(<y> for <x> in <players><x:player><y=card>)",
            "(<y> for <x> in <players> for <y> in hand[<x>])",
        ],
    ),
    "players": (
        ["seats", "(seats from <player>)"],
        ["[<player>, <player>]", "(<x> for <x> in <players><x:player> where <bool> by <number>)"],
    ),
    "numbers": (
        ["(1 to 3)", "[n, 2]"],
        [
            "(0 to <number> mod 4)",
            "(<y> for <x> in <cards><x:card><y=number>)",
            "(<y> for <x> in <players><x:player> where <bool><y=number>)",
        ],
    ),
    "statement": (
        [
            "n = <number> mod 7",
            "score[<player>] += <number> mod 5",
            "score -= 1",
            "lead = <player>",
            "shown = <card>",
            "trumps = <suit>",
            "mark[<card>] = <bool>",
            "holder[<card>] = <player>",
            "move <card> to <zone>",
            "move <card> under <pile>",
            "move all of <cards> to <zone>",
            "move all of <cards> under <pile>",
            "move top (<number> mod 2) of <pile> to <zone>",
            "deal 1 from stock to <y> for <x> in <players><x:player> where <bool><y=zone>",
            "shuffle <pile>",
            "show <cards> to <player>",
        ],
        [
            "let <x> = <card><x:card>\n<statement>\n<statement>",
            "let <x> = <number><x:number>\n<statement>\n<statement>",
            "let <x> = <player><x:player>\n<statement>\n<statement>",
            "if <bool>:<block>\nelse:<block>",
            "repeat <number> mod 3:<block>",
            "for <x> in 1 to <number> mod 4<x:number>:<block>",
            "for <x> in <players><x:player> where <bool>:<block>",
            "for <x> in <players><x:player> where <bool> by <number>:<block>",
            "for <x> in <cards><x:card>:<block>",
            "for <x> in <numbers><x:number>:<block>",
            "for <x> in <zone><x:card> where <bool> by <number>:<block>",
        ],
    ),
}
RULES = """\
action play(<x>, <y> in <x:player><cards><y:card> where <bool>):<block>
action lay(<x>, <y> in 0 to 2 of <x:player><zone>) alongside play:<y:cards><block>
duty first_duty on play(<x>, <y>)<x:player><y:card> when <bool>:@    if able: <bool>@    must: <bool>
duty second_duty on lay(<x>, <y>)<x:player><y:cards>:@    if able: <bool>@    if able: count(<y>) == <number>
advice first_tip on play(<x>, <y>)<x:player><y:card> when <bool>:@    if able: <bool>@    must: <bool>
advice second_tip on lay(<x>, <y>)<x:player><y:cards>:@    must: <bool>@    if able: <bool>
step turn(<x>: player):<x:player><block>@    if <bool>:@        stop turn@    <x> may play<block>
after play(<x>, <y>):<x:player><y:card><block>@    if <bool> and <x> can play:@        stop turn\
@    mark[<y>] = <x> can play(<card>)
tally sum_so_far: number = 0@    after turn(<x>):<x:player>@        sum_so_far += old(<number>) + <number>
claim one:@    max <number> + sum_so_far
claim two:@    after turn(<x>) where <x:player><bool>: any(old(<bool>) for <y> in [<x>, lead])
main:@    shuffle stock@    deal 1 from stock to hand[p] for p in seats@    move top 2 of stock to heap[1]\
@    move top 1 of stock to heap[2]@    repeat 2:@        turn(<player>)@    win <players>"""

# A fault ends a game but only spoils a claim, so here nearly every phrase is compared.
READINGS = """\
claim a_number:@    before look: max <number>
claim another_number:@    before look: max <number>
claim a_truth:@    before look: <bool>
claim a_card:@    before look: max count(c for c in deck where c == <card> and c.order > n mod 3)
claim a_change:@    after look: max total(old(<cards>)) + number(only(old([<card>])) in <cards>)
step look:@    score[lead] = <number><block>
main:@    shuffle stock@    deal 1 from stock to hand[p] for p in seats@    move top 2 of stock to hand[lead]\
@    shown = top of stock@    move top 1 of stock to heap[1]@    n = shown.order@    look@    win 0"""


def random_rules(chance, depth=2, features=(), outline=RULES):
    writer = _Writer(chance, features)
    rules = (writer.fill(rule, depth, {}) for rule in outline.split("\n"))
    return TABLE + "\n".join(rules).replace("@", "\n")


def random_phrase(chance, kind, features):
    return _Writer(chance, features).phrase(kind, 1, {})


class _Writer:
    def __init__(self, chance, features):
        self.chance, self.names = chance, 0
        self.forms = dict(FORMS)
        for kind, added in (entry for name in features for entry in FEATURES[name].NESTED.items()):
            # A kind that is the feature's own has no leaves: its forms are made of those of other kinds.
            leaves, branches = self.forms.get(kind, (added, []))
            self.forms[kind] = leaves, [*branches, *added]

    def phrase(self, kind, depth, scope):
        if kind == "block":
            lines = "\n".join(
                self.phrase("statement", depth, scope) for _ in range(self.chance.randint(1, 2))
            )
            return f"\n{lines}".replace("\n", "\n    ")
        local = [name for name, type_ in scope.items() if type_ == kind]
        if local and self.chance.random() < 0.5:
            return self.chance.choice(local)
        is_branch = depth > 0 and self.chance.random() < 0.55
        below = depth - is_branch if kind != "statement" or is_branch else 2
        return self.fill(self.chance.choice(self.forms[kind][is_branch]), below, scope)

    def fill(self, form, depth, scope):
        self.names += 1
        names, scope = {letter: f"{letter}{self.names}" for letter in "xy"}, dict(scope)

        def part(found):
            letter, sign, kind = found.groups()
            if sign == ":":
                scope[names[letter]] = kind
            elif sign == "=":
                names[letter] = self.phrase(kind, depth, scope)
            return "" if sign else self.phrase(kind, depth, scope)

        text = re.sub(r"<(?:([xy])([:=]))?([a-z]{2,})>", part, form)
        return re.sub(r"<([xy])>", lambda found: names[found[1]], text)
