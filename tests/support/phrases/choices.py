"""Chance, blind cards, and questions about moves."""

FORMS = {
    "declared": [
        """\
action steal(@, <blindly>):<doc>
    <with_card>
action grab(@, k in 1 to 2, blind cs in «k;n;2» of «hand[left(@)];hand[@]»«; where n < k»):
    move all of cs <onto>
action lay(@, cs in <how_many> of «hand[@];hand[@];<zone>;deck»«; where <of_several>»«;, k in 0 to 1»):
    move all of cs <onto>«;\n    n = count(cs)»
«;duty laying on lay(@, cs):\n    «must;if able»: <of_several>»
«;;duty rather on play(@, card):\n    must: not @ can «lay([card]);give(lead, card);give(left(@), card)»»
«;;advice laying_tip on lay(@, cs):\n    «must;if able»: <of_several>»"""
    ],
    "blindly": [
        "blind card in «hand[left(@)];<zone>;<pile>»«;; where <condition>»",
        "whom in seats where whom != @, blind card in hand[whom]",
        "blind card in «($ for $ in <zone> where <test>);[<card>, <card>];[shown, <card>]», k in 0 to 1",
    ],
    "how_many": ["2", "1 to 2", "0 to 2", "2 to 3", "n", "n - 1 to goal", "1 to count(hand[@]) - 1"],
    "of_several": ["total(cs) > 1", "KS in cs", "count(cs) <compare> <small>", "all(<test> for $ in cs)"],
    "statement": [
        "shown = random $ in «<zone>;deck;[shown, <card>]»«;; where $ != shown»",
        "lead = random $ in seats«; where $ != @; where count(hand[$]) > 0»",
        "n = random $ in «0 to 2;1 to n;[n, 1, 1];(c$.order mod 4 for c$ in <zone>)»«;; where $ != goal»",
        "move all of (random $ in <how_many> of <zone>) <onto>",
        "score[<seat>] = random $ in 0 to 1",
        "trumps = random $ in suit«; where $ != trumps»",
        "mark[<card>] = random $ in [true, n > 1]",
        "let luck = random $ in <zone>«; where <test>»\n<statement>\nif luck != none:\n    move luck <onto>",
        "if count(hand[@]) > 0:\n    move (random $ in hand[@]) <onto>",
        "«move (random $ in <zone>) <onto>;show (random $ in deck where <test>)»",
        "shown = random $ in (c$ for p$ in seats for c$ in hand[p$])",
    ],
    "choice": [
        *["@ «chooses;may;may» «steal;lay;lay;grab»«; or play»"] * 3,
        "if <can>:\n    @ may «play;lay;steal»\nelse:\n    <statement>",
    ],
    "asked": ["may «steal;lay;grab»«; or play»"],
    "can": [
        "<seat> can «play(_);give(lead, _);play(shown);play(<card>);steal;steal(_);lay;lay(_)»",
        *["<seat> can lay(<named_cards>)"] * 2,
    ],
    "named_cards": ["[«;KS;KS, JH;KS, KS;<card>, KS;<card>, <card>;KS, <card>, <card>»]", "«hand[@];<zone>»"],
    "measure": ["<place>#number(<can>)", "«before;after» «steal(lead);lay(lead)»: #<number>"],
    "script": ["random «us;KS;1;-1»"],
}

NESTED = {
    "statement": [
        "shown = random <x> in <cards><x:card> where <bool>",
        "n = (n + 1) mod 7\nscore[<player>] = random <x> in <numbers><x:number> where <bool>",
        "lead = random <x> in <players><x:player> where <bool>",
        "move (random <x> in <cards>) to <zone>",
        "let <x> = random <y> in 1 to n of <cards><x:cards>\nmove all of <x> to <zone>",
    ]
}
