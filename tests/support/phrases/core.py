"""The forms that any game may have."""

EXPRESSIONS = {
    "small": ["0", "1", "1", "2", "2", "3", "goal", "bonus"],
    "seat": ["@", "@", "@", "left(@)", "lead", "seat(«0;1;n»)", "right(@«;, n»)"],
    "pile": ["stock", "stock", "heap[1]", "heap[2]", "heap[1 + n mod 2]"],
    "zone": ["hand[<seat>]", "hand[@]", "hand[@]", "stock", "heap[1]", "<pile>", "«tray[<tray>];spare»"],
    "compare": ["==", "!=", "<", "<=", ">", ">="],
    "sign": ["+", "-"],
    "divisor": ["2", "3", "(-2)"],
    "suit": ["hearts", "spades", "trumps", "wild"],
    "side": ["us", "them", "(us if <condition> else them)"],
    "written": ["KS", "KS", "JH", "Ks", "♠K"],
    "card": ["<single>", "(first $ in deck where $ in <zone> or $ == KS)", "(best $ in deck by <key>)"],
    "key": ["worth($)", "$ in <zone>", "lowest $.order", "$.suit then lowest $.rank«; then mark[$]»"],
    "constant": [
        "strict",
        "not strict",
        "mode == fast",
        "goal «==;>» 1",
        "players == «2;3»",
        "wild == spades",
    ],
    "number": [
        *("n", "score[<seat>]", "count(<zone>)", "count(<zone>)", "count(<zone>) <sign> count(<zone>)"),
        *["<extra_number>"] * 4,
        "sum(worth($) for $ in <zone>)",
        "sum($.order - n for $ in <zone>)",
        "total(<zone>)",
        "count($ for $ in <zone> where <test>)",
        "count($ for $ in deck where $ in <zone> and <test>)",
        "count($ for $ in deck where <zone> == [$, «<written>;KS, JH»])",
        "count(c$ for $ in seats for c$ in hand[$])",
        "«sum;max;min»(count(hand[$]) for $ in seats)",
        "sum(score[$] for $ in seats) <sign> n",
        "(count(<zone>) - <small>) «/;mod» <divisor>",
        "n * count(<zone>)",
        "abs(n - max(count(<zone>), <small>«;, 1»))",
        "(count(<zone>) if <condition> else n)",
        "number(<condition>)",
        "<alike>",
        "sum(count($) for $ in [<zone>, <zone>])",
        "count($ for $ in «1 to n;n to 2;[n, goal, 1]» where $ <compare> <small>)",
        "(«best $ in <numbers> by $ mod 2;first $ in <numbers> where $ > 0»)",
        "number(«<side>;<card>.rank;first $ in suit where $ != trumps»)",
        "<wild_number>",
    ],
    # Written cards beside particular copies of them.
    "alike": [
        "count($ for $ in deck for p$ in seats where hand[p$] == [«$, KS;KS, $»])",
        "count($ for $ in deck where «hand[@];<zone>» == [«$, KS;KS, $;$, KS, JH;$, $»])",
        "count($ for $ in <zone> where «is_same($, KS);is_same(shown, $);$ in [KS, <card>]»)",
        "count($ for $ in [KS, <card>«;, JH»] where $ «in <zone>;== shown;== KS»)",
        "number(«is_same(KS, shown);(<card> if <condition> else shown) == KS»)",
    ],
    "numbers": ["[n, 2, goal]", "(1 to 3)", "(count(hand[$]) for $ in seats from lead)"],
    "test": [
        *("$.suit == <suit>", "$.order <compare> <small>", "worth($) > n", "mark[$]", "$ != shown"),
        *("$ «==;!=» <written>", "$.rank <compare> king", "$ «in;not in» [shown, <written>]"),
    ],
    "condition": [
        *["<number> <compare> <small>"] * 3,
        *("count(<zone>) > 0", "lead == <seat>", "shown != none", "trumps == <suit>", "shown == <written>"),
        "<written> «in;not in» <zone>",
        "<zone> «==;!=» [«;<written>;<written>, <written>;shown, <written>;<card>, <written>»]",
        "<number> <compare> <number>",
        "«any;all»(<test> for $ in <zone>)",
        "(count(stock) > 0 and (top of stock).suit == <suit>)",
        "(shown != none and shown in <zone>)",
        "(<condition> or <condition>)",
        "(<constant> «or;and» <condition>)",
        "(@ == «0;1» «or;and» <condition>)",
        "not (<condition>)",
        "<number> «in;not in» «1 to goal;n to 2;[0, n]»",
        "<seat> «<;>=» <seat>",
        "<card>.«suit <compare> <suit>;rank == king»",
        "<wild_bool>",
    ],
}

STATEMENTS = {
    "onto": ["to <zone>", "to <zone>", "under <pile>"],
    "statement": [
        *("n = (n + <small>) mod 4", "n = min(n + 1, 3)", "n = (<number>) mod 3", "lead = <seat>"),
        *["<extra_change>"] * 5,
        "if n «<;>» 2:\n    n «+= 1;-= n - 1»",
        "score[<seat>] = (score[@] + <number>) mod 3",
        "lead = best $ in seats from lead by sum(worth(c$) for c$ in hand[$])",
        "shown = first $ in <zone>«; where <test>»«; by <key>»",
        "if count(stock) > 0:\n    move top of stock «<onto>;to hand[@]»",
        "if count(heap[1]) > 1:\n    move top 2 of heap[1] <onto>",
        "if count(heap[1]) > 0:\n    shown = heap[1][count(heap[1]) - 1]",
        "if count(hand[@]) > 0:\n    move (best $ in hand[@] by worth($)) <onto>",
        "if shown != none:\n    move shown <onto>",
        "move «top of <pile>;<card>» <onto>",
        "move all of <zone> <onto>",
        "move all of ($ for $ in <zone> where <test>) <onto>",
        "move all of heap[1] to stock\nshuffle stock",
        "if count(stock) >= players:\n    deal 1 from stock to hand[$] for $ in seats from lead",
        "deal min(count(stock), 2) from stock to «hand[@];heap[1]»",
        "show <zone>«; to <seat>»",
        "let kept = <number>\n<statement>\nn = kept mod 3",
        "for $ in <zone> where <test>«; by <key>»:\n    move $ <onto>",
        "if <condition>:\n    <statement>«;\nelse:\n    <statement>»",
        "if «<constant>;players == 2;@ == 0» or n > 5:\n    <statement>",
        "if <condition>:\n    <statement>\nelif <condition>:\n    <statement>«;\nelse:\n    <statement>»",
        "move all of ($ for $ in deck where $ == KS) <onto>",
        "move all of «[<card>, <card>];($ for $ in <zone> by <key>);deck» <onto>",
        "move top min(count(stock), <small>) of stock <onto>",
        "for $ in «<numbers>;0 to n»«; where $ != n»:\n    n = (2 * n + $) mod 4",
        "for $ in <numbers> by «;lowest »$ mod 3:\n    n = (2 * n + $) mod 4",
        "for $ in [<zone>, <zone>] where count($) > 0:\n    move all of $ <onto>",
        "let held = «KS;<card>;shown»\n<statement>\nn = number(held «in <zone>;== shown»)",
        "repeat «n;goal;n - 1»:\n    <statement>",
        "note(«shown;<card>;none;KS», [«;<card>;<card>, <card>»])",
        "<wild_statement>",
    ],
    "with_card": [
        *["move card <onto>", "move card to heap[1]"] * 2,
        "move card to heap[2]\nshown = card",
        "move card <onto>\nif <condition>:\n    stop «play;turn»\n<statement>",
        "move card <onto>\ntrumps = card.suit",
        "holder[card] = @\nmove card <onto>",
        "mark[card] = not mark[card]\nmove card <onto>",
        "score[@] = (score[@] + worth(card)) mod 4\nmove card to heap[2]",
    ],
    "demand": [
        *("card.suit == <suit>", "card.order <compare> <small>", "not mark[card]"),
        *("card != shown", "card != <written>", "holder[card] != @", "card == (first $ in <zone>)"),
    ],
    "choice": [
        *["if count(hand[@]) > 0:\n    @ chooses play"] * 3,
        "@ «chooses;may» play«; or other; or other or give(left(@))»",
        "@ may «play;give(<seat>)»",
        "if <seat> can «other;give(lead);give(lead, <card>)»:\n    @ may other",
        "if @ can play«;;(<written>)»:\n    @ chooses play\nelse:\n    <statement>",
        "if count(hand[@]) > 0:\n    play(@, first $ in hand[@])",
    ],
    "exit": [
        *("<statement>", "<statement>", "tidy", "tidy"),
        "if <condition>:\n    «stop;restart» «round;round;turn»",
        "if <condition>:\n    «win lead;win lead;stop main;restart main»",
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
    "rounds": ["round", "«while <going_on>;while <going_on>;repeat goal;repeat count(stock)»:\n    round"],
    "dealing": [
        *["deal 1 from stock to hand[p] for p in seats"] * 2,
        "«deal 2 from stock;move all of (c for c in deck where c == KS)» to hand[lead]",
    ],
    "ending": [
        *("win lead", "win best $ in seats by score[$]", "if <condition>:\n    win «lead;nobody»"),
        "win ($ for $ in seats where count(hand[$]) <compare> 1)",
    ],
}

DECLARATIONS = {
    "prose": ['"""So it is, with {players}."""'],
    "readings": ['reading """Or so."""«;\nreading """Or not."""»'],
    "doc": ["", "", "", "\n    «<prose>;<readings>;<prose>\n    <readings>»"],
    "wordings": [
        """\
«;replace »wording «n;worth(c);score[p];fast of mode;step round;card of action play» "the thing"
«;;wording action play(card) "lay {card}"»
wording is_same(a, b) "{a} is {b}"«; else "{a} and {b} differ"»"""
    ],
    "when": ["", "", "", " when <constant>"],
    "kinds": [
        'kind suit: «hearts "H" | spades "S";(hearts "H" | spades "S")»<doc>\n'
        'kind rank: seven "7" | jack "J" | queen "Q" | king "K" | joker "JK"'
    ],
    "table": [
        """\
kind side: «us | them;(us | them | neither)»
«;kind alone: «sole;(sole)»»
option goal: «1 to 2;1 | 2;1 | 2 | 3;number» = «1;2;players - 1»<doc>
option strict: bool = «true;false;players == 2»
option mode: fast | «slow;none | slow» = «fast;slow»
option wild: suit = «hearts;spades»
zone stock: pile, hidden<doc>
zone heap[1 to 2]: pile, public
zone hand[player]: set, private
zone spare: set, public
zone tray[<tray_index>]: «set;pile», «public;hidden»
var n: number«; = 1; = goal»<doc>
var score[player]: number = 0«;, private»
var mark[card]: bool«; = false»
var lead: player = «0;1»«;, public»
var shown: card?«; = none»
var trumps: suit?
var holder[card]: player?«;, hidden»
<extra_variables>
def bonus« = 1<doc>;:<doc>\n    0;:\n    2 if strict\n    otherwise 1»
def worth(c: card)« = c.order * 3 mod 4;:<doc>
    2 if c == KS
    «;0 if c.suit == wild»
    otherwise c.order»
def is_same(a: card?, b: card?) = a == b
def total(cs: cards) = sum(worth(a) for a in cs for b in cs where a.order <= b.order)"""
    ],
    "rules": [
        """\
action play(@, card in hand[@]«;; where <demand>»):<doc>
    <with_card>
action other(@«;, k in <picks>;, k in <picks>, s in side;, <several>»):
    <statement>
action give(@, whom: player, card in hand[@]):
    move card to hand[whom]
duty manners on play(@, card)«; when <condition>»:<doc>
    «must;if able;if able»: <demand>
«duty;advice» habits on play(@, card)«; when <condition>»:
    if able: <demand>«;\n    «must;if able»: <demand>»
«;;;duty modest on play(@, card):\n    <remark>\n    «must;if able»: <demand>«;\n    <remark>»»
«;;<advice>»
duty limits on other«; when n > 0»:
    must: n <compare> <small>
step note(what: card?, these: cards):
    n = «count(these);number(what in these);number(what in stock)»
step tidy:
    «<prose>;<statement_of_lead>;<statement_of_lead>»
step turn(@: player):<doc>
    <choice>
    <exit>
«;;<hook>;<hook>\n<hook>»"""
    ],
    "advice": [
        "advice hints on «play(@, card);give(@, whom, card)»«; when <condition>»:\n"
        "    «must;if able»: <demand>«; or <condition>»«;\n    «must;if able»: <demand>»",
        "advice hints on other(@):\n    «must;if able»: «false;<condition>»",
    ],
    "remark": ["just in case", "«yields to;overrides» manners«;, manners;, manners, manners»"],
    "several": ["cs in «2;1 to 2» of hand[@]«; where total(cs) > 1»"],
    "picks": [
        *("0 to n", "[n, 1, goal]", "[true, n > 1]", "[shown, <card>]", "[trumps, hearts]"),
        *("seats where k != @", "<zone>", "deck where k != shown", "[KS, JH]"),
    ],
    "hook": [
        "«before;after» «turn(@);play(@)»:<doc>\n    <statement>",
        "«before;after» «play(@, card);give(@, whom, card)»:\n    if <demand>:\n        <statement>",
        "«before;after» turn(@):\n    if <condition>:\n        «stop;restart» «turn;round»",
        "«before;after» «round;main;tidy»:\n    <statement_of_lead>",
    ],
    "main": [
        """\
step round:
    <turns>
main:<doc>
    «shuffle stock;shuffle stock;shuffle stock;»
    <dealing>
    <rounds>
    <ending>"""
    ],
    "tally": [
        """\
tally noted: number«; = 1»<doc>
    «before;after» «turn(@);play(@)»:
        noted = (noted + <number>) mod 3«;;
        if <condition>:
            noted = 0;
    after turn(@):
        for $ in seats where old(count(hand[$])) > count(hand[$]):
            noted = number($)»"""
    ],
    "example": [
        """\
example "<title>"«; with goal = 1; with goal = 1, strict = true, wild = hearts»:<doc>
    «;<given>;<given>\n    <given>»
    «;from round;from turn(0), round;from tidy, tidy, round»
    <script>«;\n    <script>\n    <script>»"""
    ],
    "given": [
        "given «n = 1;stock = [];heap[1] = <run>»«;, lead = 0;, lead = 0, n = 2»",
        "given hand[0] = JH«;, lead = 0, hand[1] = KS», «<face>;<run>»«;, <face>»",
    ],
    "run": ["<face> <face>«; <face>; <face> <face>»"],
    "face": ["JH", "KS", "7"],
    "move": ["decline", "play «JH;KS»", "other <word>«; <word>; <word> <word>»"],
    "word": ["us", "KS", "1", "-1"],
    "script": [
        "0 <move>",
        "expect «legal;illegal»: <move>«;, <move>;, <move>, <move>»",
        "expect <condition>",
        "dealt hand[0] = JH«;, hand[1] = KS;, KS»«;, stock = KS;, 7»",
        "expect stock == <face>«,;» <face>«;«,;» <face>»",
    ],
}

# A variant makes some of these changes, each at most once.
CHANGES = [
    "default «goal = 2;strict = true;mode = slow;players = <least>»",
    "replace def worth(c: card) = «inherited + 1;3 - inherited(c);inherited(<written>);c.order»",
    "replace «option bonus: 0 to 1 = 0;def bonus = inherited + n mod 1»",
    "replace var n: number = 2",
    "replace players «2;2 to 3»",
    "replace pack «tiny in stock;<other_pack> in stock»",
    "replace step turn(@: player):\n    «;<statement>»\n    inherited«;(left(@))»\n    «;<exit>»",
    "replace action play(@, card in «hand[@];stock»):\n    «inherited;<with_card>;inherited(lead, card)»",
    "replace main:\n    «<statement_of_lead>;n = 2»\n    inherited",
    "«replace duty manners on play(@, card):\n    must: <demand> «or;and» inherited;"
    "drop duty manners«;, limits»»",
    "drop «action other;action give;step tidy»",
    "action swap(@«;, card in stock») alongside «play;give»:\n    <statement>",
    "replace def is_same(a: card?, b: card?) = «not inherited;inherited(b, shown)»",
    "replace «zone spare: pile, public;zone hand[player]: pile, private»",
    "<hook>",
    "<hook>",
]

# `#` stands where `max` would. A place may give a name to the player, which then hides `lead`.
CLAIMS = {
    "step": ["turn", "turn", "play", "round", "tidy"],
    "where": ["", "", " where <condition>"],
    "place": [
        *("", "always<where>: ", "at end<where>: ", "at end<where>: "),
        *["«before;after» «<step>;turn(lead);play(lead)»<where>: "] * 2,
    ],
    "measure": [
        *["<place>#<number>"] * 5,
        "<place>#number(<condition>)",
        *("<place>#<alike>", "#<alike>"),
        "after «turn(lead);<step>»: #count($ for $ in «deck;<zone>» where old(«$ in <zone>;<test>»))",
        "<place>#<watched> <sign> <number>",
        "<place>#number(<seat> can «play;play(<card>);play(KS);other;give(lead)»)",
        "«before;after» note(what, these): #count(these) + number(what «== KS;in stock»)",
        "after turn(lead): #sum(old(count(hand[$]) + <number>) for $ in «seats;[lead, <seat>]»)",
        "«before;after» play(lead, card)«; where <demand>»: #worth(card) <sign> <number>",
        "before turn(lead): #number(lead)",
        "after «turn(lead);<step>»: #<number> - old(<number>)",
        "at end«; where lead in winners»: #«count(winners);number(<seat> in winners)»",
    ],
    "count": [
        "<place>#times(<step>)«; <sign> <number>»",
        "«;always: »#times(«turn;round») - times(«play;tidy;turn»)",
        "<place>#times(«play;turn;tidy» in «turn;round»)",
        "<place>#times(«main;turn in main;turn in turn;round in turn;other;note»)",
        "after turn: #times(play) - old(times(play))",
    ],
}
