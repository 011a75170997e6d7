"""Writes small games at random in which cards are hidden, shown and told of. Many of them leak."""

import re
from itertools import count

# In a phrase, `@` is the player at hand, `$` a new name, and «a;b» one of these.
TABLE = """\
game "Leaky"
use packs
players «2;2;3»
pack small: jack to ace in each suit
pack small in stock
zone stock: pile, hidden
zone hand[player]: «set;set;pile», private
zone table: «pile;set», public
zone aside: «set;pile», hidden
zone heap: pile, hidden
zone rack[o: player]: «set;pile», seen by <seers>
var n: number = 0
var lead: player = 0
var named: card?
var note[player]: number = 0, private
var kept: number = 0, «hidden;hidden;seen by lead»
var pick: card? = KS, hidden
var mark[card]: bool = false, «hidden;hidden;public»
action play(who, card in hand[who]«;; where <test_of_card>»):
    <with_card>
    «;;<statement>»
action take(who, blind card in «hand[left(who)];aside;heap;rack[who]»):
    <with_card>
action lay(who, cs in «2;1 to 2;0 to 6» of «hand[who];hand[who] + table»):
    «move all of cs to <zone>;show cs;note[who] = sum($.order for $ in cs);move all of cs to aside»
    «;n = count(cs)»
action call(who, k in 0 to 1«;;; where k == 0 or <condition>»):
    «n = k;note[who] = k;kept = k;lead = seat(k)»
    «;<statement>»
«;;;duty fair on play(who, card):\\    if able: <test_of_card>»
step turn(who: player):
    «;;<statement>»
    «who;who;left(who);together $ in seats: $» may «play or call;play or lay;take or call;play or take»
    «;<statement>»
main:
    shuffle stock
    deal 2 from stock to hand[$] for $ in seats
    deal 1 from stock to rack[$] for $ in seats
    deal 1 from stock to aside
    deal 2 from stock to heap
    «;deal 1 from stock to <zone_of_lead>»
    «;<statement_of_lead>»
    repeat 2:
        turn(lead)
        «lead = left(lead);lead = left(lead);<statement_of_lead>»
    «;<statement_of_lead>»
    win <seat_of_lead>
"""
PHRASES = {
    "seers": [
        "($ for $ in seats where $ != o)",
        "o if n > 0 else none",
        "lead",
        "seats if count(table) < 2 else []",
    ],
    "zone": ["hand[@]", "hand[left(@)]", "table", "table", "aside", "heap", "stock", "rack[@]"],
    "pile": ["stock", "stock", "heap"],
    "seat": ["@", "lead", "left(@)", "seat(0)", "«@;seat(<number>)»"],
    "card": [
        "top of stock",
        "(best $ in <zone> by $.order)",
        "(first $ in <zone>)",
        "«QS;stock[1];pick;only(aside)»",
    ],
    "test": [
        "$.suit == hearts",
        "$.order > n",
        "mark[$]",
        "$ != pick",
        "$ in <zone>",
        "$.face_up",
        "$ == named",
    ],
    "test_of_card": [
        "card.suit == hearts",
        "card != named",
        "<condition>",
        "any($.rank == card.rank for $ in <zone>)",
    ],
    "cards": ["<zone>", "<zone>", "($ for $ in <zone> where <test>)", "(deck - <zone>)", "(top 1 of <pile>)"],
    "number": [
        *(
            "n",
            "count(<zone>)",
            "kept",
            "note[@]",
            "sum($.order for $ in <cards>)",
            "sum($.order for $ in table)",
        ),
        *("(<card>).order", "count(<cards>)", "(<number> if <condition> else 1)"),
    ],
    "condition": [
        *("<number> mod 2 == 0", "<number> > 1", "n == 0", "<card> in <zone>", "count(<zone>) > 0"),
        *("n < 2 «and;or» (<condition> «and;or» <condition>)", "<card> == <card>", "mark[<card>]"),
    ],
    "lets_see": ["move card to <zone>", "show card«; to <seat>»"],
    "with_card": [
        *(
            "move card to <zone>",
            "move card to table",
            "move card to <zone> face up",
            "move card under <pile>",
        ),
        "«n = card.order;named = card;mark[card] = true;pick = card»\n<lets_see>",
        "<lets_see>\n«n = card.order;note[@] = card.order;move card to aside»",
        "if card.suit == hearts:\n    move card to <zone>\nelse:\n    move card to <zone>",
    ],
    "statement": [
        *(
            "«n;kept;kept;note[@];note[<seat>]» = <number> mod 3",
            "«pick;pick;named» = <card>",
            "lead = <seat>",
        ),
        *("move <card> to <zone>", "move all of <cards> to <zone>", "deal 1 from <pile> to <zone>"),
        *(
            "show «<cards>;<card>»«; to <seat>»",
            "turn «<card>;<cards>» face «up;up;down»",
            "mark[<card>] = true",
        ),
        *(
            "shuffle <pile>",
            "move all of <cards> to stock\nshuffle stock",
            "move all of deck to stock«;\\shuffle stock»",
        ),
        *('tell «0 + <number>;"hm";not <condition>»«;; to <seat>»', "tell $.suit for $ in <zone>"),
        "for $ in <zone>:\n    «;;n += $.order;<statement>»\n    move $ «to <zone>;under <pile>»",
        "move «all of <cards>;top 1 of <pile>;<card>» to <zone> face «up;up;down»",
        "let $ = <number>\n«tell $«; to <seat>»\\n = $ mod 3;n = $ mod 3\\tell $;<statement>\\kept = $»",
        "let $ = <card>\n«;<statement>\\»«show $«; to <seat>»;move $ to <zone>»"
        "\n«;<statement>\\»«n = $.order;named = $»",
        "n = (top of stock).order\n«;<statement>\\»move top of stock to <zone>",
        "show <zone>«; to <seat>»\n«;<statement>\\»n = sum($.order for $ in <zone>)",
        "if <condition>:\n    <statement>«;\\else:\\    <statement>»",
        "if <condition>:\n    «kept = 1;note[@] = 2;pick = QS;mark[QS] = true»«;\\    tell kept»",
        'if <condition>:\n    tell "«hm;yes»"«;; to <seat>»\n    <statement>«;\\else:\\    tell "«hm;no»"»',
        "if <condition>:\n    win <seat>",
        *(
            "repeat <number> mod 2:\n    <statement>",
            "for $ in <cards>:\n    «kept += $.order;move $ to <zone>;n = 1»",
        ),
        *(
            "let $ = random x$ in «<zone>;<cards>»\n«named = $;pick = $;move $ to <zone>»",
            "n = random $ in 0 to 1",
        ),
    ],
}


def leaky_game(chance):
    names = count()

    def fill(form, player):
        while inner := re.search("«([^«»]*)»", form):
            form = form[: inner.start()] + chance.choice(inner[1].split(";")) + form[inner.end() :]
        lines, name = [], f"v{next(names)}"
        for line in form.replace("$", name).replace("@", player).replace("\\", "\n").split("\n"):
            margin = "\n" + " " * (len(line) - len(line.lstrip()))

            def phrase(found, margin=margin):
                kind = found[1].removesuffix("_of_lead")
                text = chance.choice(PHRASES[kind])
                text = text.replace("$", name) if kind == "test" else text
                return fill(text, player if kind == found[1] else "lead").replace("\n", margin)

            lines.append(re.sub(r"<([a-z_]+)>", phrase, line))
        return "\n".join(line for line in lines if line.strip())

    return fill(TABLE, "who") + "\n"
