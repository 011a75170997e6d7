"""Local names, zones as arguments, and simultaneous choice."""

FORMS = {
    "declared": [
        """\
def gap(z: zone, what: card?):<doc>
    let high = max(c.order for c in z)
    let own = what.order
    let low = «z;(c for c in z where c.order < high);[what];[high, own]»
    «count(low);0 if count(z) == 0
    high - own if what != none
    otherwise count(low);high if count(z) > 0
    otherwise sum(count(low) for c in low)»
«;def ace = 1;var clubs: bool»
def peek(z: pile):
    let upmost = «top of z;z[count(z) - 1]»
    «upmost.order;gap(z, upmost);number(z == [upmost, KS])» if count(z) > 0 else 0
step refill(source: pile, target: zone):
    <refilling>«;\n    <refilling>»
action fetch(@, source: zone, card in source«; where <demand>»):
    «move card to hand[@];move card to spare\n    move all of source to hand[@]»"""
    ],
    "refilling": [
        "if count(source) > 0:\n    move top of source to target",
        "move all of target under source«;\nshuffle source»",
        "deal min(count(source), 1) from source to target",
        "lead = left(lead)\nn = (n + 1) mod 4\nfor $ in target:\n    move $ to source",
        "n = count(target) + number(target == [KS, JH])",
    ],
    "number": ["gap(<zone>, «shown;<card>»)", "peek(<pile>)"],
    "statement": [
        *["refill(<pile>, <zone>)"] * 2,
        "let some$ = <numbers>\n<statement>\nn = sum(some$) mod 4",
        "let some$ = ($ for $ in seats where <condition>)\n<statement>\nfor p$ in some$:\n    lead = p$",
        "let some$ = [<zone>, <zone>]\n<statement>\nfor $ in some$:\n    move all of $ <onto>",
        "let some$ = <zone>\n<statement>\nmove all of some$ <onto>",
        "let some$ = ($ for $ in <zone> where <test>«; by <key>»)\n<statement>\nshown = first $ in some$",
        "note(shown, «<zone>;($ for $ in deck where <test>)»)",
        "let some$ = [shown, <card>]\n<statement>\nn = number(<card> in some$)",
    ],
    "choice": [
        *["together $ in <choosers>:«;\n   » $ <asked>"] * 4,
        "together $ in <choosers>: «@;left($)» <asked>",
        "@ may fetch(<zone>)«; or play»",
    ],
    "choosers": [
        "seats«; from lead» where count(hand[$]) > 0«;; by score[$]; by lowest count(hand[$])»",
        "«seats;seats from @;[lead, @]»«;; where <condition>»",
    ],
    "asked": [
        "«chooses;may» «play;play;fetch(<zone>)»«;; or other; or give(lead); or other or give(left($))»"
    ],
    "measure": ["«before;after» refill(source, target): #count(target) - count(source)"],
}

NESTED = {
    "statement": [
        "let <x> = <players><x:players>\n<statement>\n<statement>",
        "let <x> = <numbers><x:numbers>\n<statement>\nn = sum(<x>) mod 7",
        *["let <x> = <cards>\n<statement>\nmove all of <x> under <pile><x:cards>\n<statement>"] * 2,
    ]
}
