"""Sight by rule, cards face up, and what the rules tell."""

FORMS = {
    "declared": [
        """\
zone rack[owner: player]: «set;pile», seen by <seers>
zone dummy: «set;pile», seen by «lead;($ for $ in seats where count(stock) < 2);[seat(0)]»
var secret«[owner: player]: number, seen by <seers>;: number = 1, seen by seat(1 / n)»"""
    ],
    "seers": [
        "($ for $ in seats where $ != owner)",
        "left(owner, n)",
        "[owner, lead]",
        "owner if n > 0 else none",
    ],
    "zone": ["rack[<seat>]", "dummy"],
    "side_up": ["face «up;up;down»"],
    "test": ["$.face_up"],
    "demand": ["«;not »card.face_up"],
    "condition": ["«shown;<card>;(top of stock)».face_up"],
    "number": ["count($ for $ in «deck;<zone>» where $.face_up)"],
    "with_card": ["move card <onto> <side_up>"],
    "statement": [
        *["turn «<zone>;<zone>;<card>;shown;[KS];top of <pile>;($ for $ in <zone> where <test>)» <side_up>"]
        * 2,
        "move «all of <zone>;all of ($ for $ in deck where <test>);<card>;top 1 of <pile>» <onto> <side_up>",
        "tell <told>«; to <seat>»",
        "secret = (n + 1) mod 2",
    ],
    "told": [
        # With brackets round it all, it would run a step called `tell`.
        *("0 + <number>", '"go fish"', '"{shown} and {<number>}"'),
        "«$.suit == <suit>;$.rank;<test>» for $ in <zone>",
    ],
}

NESTED = {
    "bool": ["<card>.face_up"],
    "statement": [
        "turn <cards> face up",
        "turn <card> face down",
        "move all of <cards> to <zone> face up",
        "move top (<number> mod 2) of <pile> under <pile> face up",
        "tell <y> for <x> in <zone><x:card><y=number> to <player>",
    ],
}
