"""Lists of cards as values: sums, groups, splits, and lists as keys."""

FORMS = {
    "declared": [
        """\
def fits(g: cards) = «all(a.suit == b.suit for a in g for b in g);sum(c.order for c in g) <compare> 4;\
count(g) == 0 or max(c.order for c in g) - min(c.order for c in g) < count(g);KS in g or count(g) == 1»
def value(g: cards) = «sum(worth(c) for c in g);sum(c.order for c in g) - 2;count(g) * count(g)»
def melds(cs: cards) = split g in <sizes> of cs«;; where fits(g); where fits(g)»«; by «;lowest »value(g)»
def ranking(g: cards) = «;[count(g)] + »(c.order for c in g by «worth(c);lowest c.order;c.order»)
action meld(@, g in «melds(<cards>);[hand[@] + [], stock + []];<sizes> of <cards> where fits(g)»):
    move all of g <onto>"""
    ],
    "sizes": ["1", "2", "2", "1 to 2", "0 to 3", "2 to 3", "n", "n - 1 to goal + 1"],
    "cards": [
        *(
            "<zone>",
            "hand[@]",
            "deck",
            "<zone> + <zone>",
            "<zone> + <zone>",
            "hand[@] + shown",
            "deck - <zone>",
        ),
        *("<zone> - «shown;KS;[KS, JH]»", "(top min(count(stock), 2) of stock)", "(top «1;2;n» of <pile>)"),
        *("hand[@] + stock - melds(<zone>)", "(best $ in <sizes> of deck - <zone> by <group_key>)"),
    ],
    "group_key": ["value($)", "«;lowest »ranking($)", "fits($) then ranking($)", "count($ - <zone>)"],
    "group_test": ["fits($)", "value($) <compare> <small>", "KS in $", "all(c$ in <zone> for c$ in $)"],
    "number": [
        *["count($ for $ in <sizes> of <cards> where <group_test>)"] * 2,
        "«sum;max;min»(value($) for $ in <sizes> of <cards>«; where <group_test>»)",
        *("value(<cards>)", "count(<cards>)", "count(melds(<cards>))", "value(deck - melds(<cards>))"),
        "value(best $ in <sizes> of <cards>«; where <group_test>» by <group_key>)",
        "sum(value($) for $ in melds(<cards>))",
        "count(a$ for $ in 1 to 2 of hand[@] for a$ in 1 of stock where fits($ + a$))",
    ],
    "condition": [
        "«any;all»(<group_test> for $ in <sizes> of <cards>)",
        "ranking(<cards>) <compare> «ranking(<cards>);[1];[2, n]»",
        "«<card>;KS» in <cards>",
        "<cards> == [«KS;KS, JH;<card>, KS»]",
        "<zone> in melds(<cards>)",
    ],
    "statement": [
        *["move all of <cards> <onto>"] * 2,
        "move all of (first $ in «melds(<cards>);<sizes> of <cards> where <group_test>») <onto>",
        "shown = first $ in <cards>«; by <key>»",
        "lead = best $ in seats by «;lowest »ranking(hand[$]«; + stock»)",
        "for $ in «melds(<cards>);2 of <zone>»«; by <group_key>»:\n    move all of $ <onto>",
        "let some$ = «<cards>;melds(<cards>)»\n<statement>\nmove all of deck - some$ <onto>",
        "for $ in <cards>«; by <key>»:\n    move $ <onto>",
    ],
    "choice": ["@ may meld«; or play»"],
    "measure": [
        "after turn(lead): #count(<cards> - old(<cards>)) - count(old(melds(<zone>)))",
        "after turn(lead): #sum(worth(first c$ in old(hand[$] + stock)) for $ in seats)",
        "after meld(lead, g): #value(g) + old(count(g - hand[lead]))",
    ],
}

NESTED = {
    "size": ["1", "2", "1 to 2", "0 to 2", "2 to 3", "n", "n - 1 to <number> mod 3"],
    "cards": [
        *["(<cards> + <cards>)", "(<cards> - <cards>)"] * 2,
        *("(<cards> + <card>)", "(<card> + <cards>)", "(<cards> - <card>)", "(<cards> - [JK])"),
        *("(<cards> - <groups>)", "(top 1 of <pile>)", "(top (<number> mod 3) of <pile>)", "only(<groups>)"),
        "(first <x> in <groups><x:cards> where <bool>)",
        "(best <x> in <size> of <cards><x:cards> where <bool> by <number>)",
        "(best <x> in <groups><x:cards> by <row> then lowest <number>)",
        "(<y> for <x> in <groups> for <y> in <x>)",
    ],
    "groups": [
        "(<x> for <x> in <size> of <cards><x:cards> where <bool>)",
        "(<x> for <x> in <size> of <cards><x:cards> by <number>)",
        "(split <x> in <size> of <cards><x:cards> where <bool>)",
        "(split <x> in <size> of <cards><x:cards> by <number>)",
        "(split <x> in <size> of <cards><x:cards> where <bool> by lowest <number> - 2)",
        "[<zone> + [], <cards> + []]",
        "([<zone> + []] if <bool> else (<x> for <x> in <size> of <zone>))",
        "(hand[<x>] + <card> for <x> in <players>)",
    ],
    "row": [
        *("[<number>, <number>]", "(<y> for <x> in <cards><x:card><y=number>)"),
        "(<x>.order for <x> in <zone><x:card> where <bool> by <number>)",
        "([<number>] + (<y> for <x> in <players><x:player> where <bool><y=number>))",
        "(<y> for <x> in <groups><x:cards><y=number>)",
    ],
    "number": [
        "count(<groups>)",
        *(f"{word}(<y> for <x> in <size> of <cards><x:cards><y=number>)" for word in ("sum", "max", "min")),
        "max(total(<x> + <y>) for <x> in <size> of <zone> for <y> in <size> of <zone>)",
        "sum(<row>)",
        # These go by ranks alone, which native code makes use of.
        "count(<x> for <x> in <size> of <cards> where sum(c.order for c in <x>) mod 3 == 0)",
        "sum(total(<x>) * max(c.order for c in <x>) for <x> in 1 to 3 of <cards>)",
    ],
    "bool": [
        *(f"(<row> {sign} <row>)" for sign in ("==", "<", ">=")),
        *("(<cards> + [] in <groups>)", "((<cards> + []) == [<card>, JK])"),
        "any(<y> for <x> in <groups><x:cards><y=bool>)",
    ],
    "card": ["(best <x> in <cards><x:card> by lowest <row>)"],
    "player": ["(best <x> in <players><x:player> by <row>)"],
    "statement": [
        "for <x> in <zone><x:card> where <bool> by <row>:<block>",
        "for <x> in <groups><x:cards> where <bool>:\n    move all of <x> to <pile>",
        "for <x> in <size> of <zone><x:cards> by <number>:\n    move all of <x> under <pile>",
        "let <x> = <groups>\n<statement>\nfor <y> in <x>:\n    move all of <y> to <pile>",
        "let <x> = <row>\n<statement>\nn = number(<x> < <row>)",
    ],
}
