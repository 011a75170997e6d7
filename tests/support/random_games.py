"""Writes games at random that are small enough to play out in full, and claims about them.

The most telling claim is one that is only just true or only just false. So a draft first only measures, and
its claims are written once a search has shown what the measures read.
"""

import random
import re
from dataclasses import dataclass, replace
from itertools import count

from support.phrases import FEATURES
from support.phrases.core import CHANGES, CLAIMS, DECLARATIONS, EXPRESSIONS, STATEMENTS
from support.random_rules import random_phrase

# JH has no copy in any of these.
PACKS = (
    "[jack, queen] in [hearts], king in [spades]",
    "jack to queen in [hearts], king in [spades]«;, joker»",
    "«[jack, king];[king, jack]» in «[hearts, spades];[spades, hearts]»",
    "jack in [hearts], 2 of king in [spades]«;, queen in [spades]»",
    "2 of king in [spades], jack in [hearts]«;, joker»",
    "jack in [hearts], 3 of [king] in [spades]",
    "jack in [hearts], king in [spades], 2 of joker",
)
PAIR = "jack in [hearts], king in [spades]"
# For each type of variable: its starting values, what it may be set to, and a number read from `%`.
TYPES = {
    "number": (["", " = 2", " = -goal"], "(<number>) mod 3", "%"),
    "bool": (["", " = true", " = strict"], "<condition>", "number(%)"),
    "player": ([" = 0", " = left(0)"], "<seat>", "«number(%);count(hand[%])»"),
    "card": ([" = <single>"], "«<card>;<card>;shown»", "«worth(%);number(% in <zone>);number(% == KS)»"),
    "side": ([" = us", " = them"], "<side>", "number(%)"),
    "player?": (["", " = 1"], "«none;<seat>»", "«number(% == lead);number(% == none);number(%)»"),
    "card?": (["", " = <single>"], "«shown;<card>»", "«number(% == KS);number(% in <zone>);%.order»"),
    "side?": (["", " = them"], "«none;<side>»", "«number(% == us);number(% != none)»"),
}
# For each kind of index, how a member is picked.
INDICES = {"player": "<seat>", "card": "<card>", "side": "<side>", "0 to goal": "«n mod 2;goal;n»"}
STANDARD_CLAIMS = ("never_stuck", "no_errors", "has_outcome", "game_ends")
SHARE_OF_FEATURES = 0.4
WITNESS = "game.json"


@dataclass(frozen=True)
class Draft:
    """A ruleset that still lacks its claims. They get a file of their own, so the rest is parsed once."""

    files: dict[str, str]
    roots: tuple[str, ...]
    # Each claim's first line, with `%` for its name; and what it measures, with `#` where `max` would stand.
    measures: tuple[tuple[str, str], ...]
    seed: float

    def without_counts(self):
        """In a game without end, `times` makes the positions endless too."""
        return replace(self, measures=tuple(pair for pair in self.measures if "times(" not in pair[1]))

    def measuring(self):
        statements = (measure.replace("#", "max ") for _, measure in self.measures)
        return self._with(f"claim m{number}:\n    {text}" for number, text in enumerate(statements))

    def claiming(self, readings):
        """`readings` has what each measure reads."""
        chance, claims = random.Random(self.seed), []
        for number, ((head, measure), seen) in enumerate(zip(self.measures, readings, strict=True)):
            place, value = measure.split("#")
            witnesses = f'\n    witness "{WITNESS}"' * chance.choice([0, 0, 0, 0, 1, 2])
            first_line = head.replace("%", f"m{number}")
            claims.append(f"{first_line}\n    {place}{_near(chance, value, seen)}{witnesses}")
        return self._with(claims)

    def _with(self, claims):
        return {**self.files, "claims": "\n".join(['library "Claims"', *claims, ""])}


def _near(chance, value, seen):
    """A statement about `value` that one reading more or less would overturn."""
    form, sign, extreme = chance.choice([("max", "<=", max), ("min", ">=", min)])
    edge = extreme(seen, default=0) + chance.choice([-1, 0, 0, 1])
    listed = sorted(chance.sample(sorted(seen), len(seen))[chance.randrange(2) :]) or [edge]
    statements = [
        *(f"{form} {value}", f"{form} {value} == {edge}"),
        *(f"{value} {sign} {edge}", f"{value} {sign} {edge}", f"possible {value} == {edge}"),
        *(f"{value} in {listed}", f"possible {value} not in {listed}"),
    ]
    return chance.choice(statements)


def random_game(chance, features=()):
    """The text of a game that needs no other file, and has only the standard claims."""
    writer = _Writer(chance, features)
    lines = ['game "Random"', *writer.cards(), "<table>", "<rules>", *writer.declared, "<main_of_lead>\n"]
    return writer.fill("\n".join(lines))


def random_draft(chance, features=None):
    """Without `features`, it has some of them."""
    if features is None:
        features = [name for name in FEATURES if chance.random() < SHARE_OF_FEATURES]
    writer = _Writer(chance, features)
    kinds, *cards = writer.cards()
    table, files = f"{kinds}\n<table>", {}
    if chance.random() < 0.4:
        library = chance.choice(["house", "house-table", "house-2", "my-house-2-table", "house-table-2"])
        files[library] = writer.fill(f'library "House"\n{table}')
        table = f'use «{library};"{library}"»«;, {library};, {library}, {library}»'
    header = 'game "Random"«;, also "Zufall"»\n«;<prose>»\n«;<readings>»'
    rest = ["<rules>", *writer.declared, "<main_of_lead>", *writer.watchers(), *writer.examples()]
    files["random"], roots = writer.fill("\n".join([header, table, *cards, *rest])), ["random"]
    if chance.random() < 0.5:
        files["changed"] = writer.fill("\n".join(['variant "Changed" of random', *writer.changes()]))
        roots = chance.choice([["changed"], ["random", "changed"]])
        if chance.random() < 0.3:
            stacked = "«<hook>;replace def worth(c: card) = inherited mod 2»"
            files["stacked"] = writer.fill(f'variant "Stacked" of random\n{stacked}')
            roots.append("stacked")
    files[roots[0]] += writer.fill("\nuse claims\n<wordings>")
    sorts = chance.choices(["<measure>", "<count>"], weights=[4, 1], k=3)
    head = "«;;;;false ;«;;open »»claim %<when>:<doc>"
    measures = tuple((writer.fill(head), writer.fill(sort, "lead")) for sort in sorts)
    return Draft(files, tuple(roots), measures, chance.random())


class _Writer:
    """Each ruleset has two variables of types drawn at random, and the phrases that use them."""

    def __init__(self, chance, features):
        self.chance, self.features, self.names = chance, features, count()
        self.phrases = {**EXPRESSIONS, **STATEMENTS, **DECLARATIONS, **CLAIMS}
        self.phrases |= {"extra_number": [], "extra_change": [], "watched": ["n"]}
        self.phrases["extra_variables"] = ["\n".join(map(self._variable, ("one", "other_one")))]
        index, member = chance.choice([*INDICES.items()])
        self.phrases |= {"tray_index": [index], "tray": [member]}
        # The claims and examples that a variant may still change.
        self.claims, self.titles = [], []
        self.declared = [form for name in features for form in FEATURES[name].FORMS["declared"]]
        for name in features:
            self._add(name)

    def _add(self, feature):
        """About one in four phrases of a kind is then the feature's own."""
        for kind, forms in FEATURES[feature].FORMS.items():
            known = self.phrases.get(kind, [])
            self.phrases[f"{feature}_{kind}"] = forms
            self.phrases[kind] = [*known, *[f"<{feature}_{kind}>"] * (len(known) // 3 + 1)]

    def _variable(self, name):
        type_, (starts, value, reading) = self.chance.choice([*TYPES.items()])
        index, member = self.chance.choice([(None, None), *INDICES.items()])
        declared, used = (f"{name}[{index}]", f"{name}[{member}]") if index else (name, name)
        self.phrases["extra_number"].append(reading.replace("%", used))
        self.phrases["extra_change"].append(f"«{used};{used};{name}» = {value}")
        return f"var {declared}: {type_}{self.chance.choice(starts)}"

    def cards(self):
        """The kinds, then the players and the pack."""
        chance, kinds = self.chance, self.chance.choice(["use packs", "<kinds>"])
        packs = [*PACKS, "[jack, king] in each suit"] if kinds == "<kinds>" else PACKS
        is_doubled = chance.random() < 0.2
        other = "2 of pair" if is_doubled else "small"
        self.phrases["other_pack"] = [other]
        self.phrases["single"] = [
            "(first $ in deck where $ == KS)",
            "(first $ in deck)" if is_doubled else "JH",
        ]
        players, least = chance.choice([*[("2", 2)] * 4, ("3", 3), ("2 to 3", 2), ("2 to 3", 2)])
        self.phrases["least"] = ["2"] if least == 2 else ["players"]
        either = f"pack tiny in stock when strict\npack {other} in stock when not strict"
        return [
            kinds,
            f"players {players}«;, usually {least}»<doc>",
            f"pack tiny: {chance.choice(packs)}<doc>\npack small: {chance.choice(packs)}\npack pair: {PAIR}",
            f"«pack {other} in stock<doc>;pack {other} in stock;{either}»",
            f'«;;;require players == {least} or goal < 2 else "Not with {{goal}}."»',
        ]

    def watchers(self):
        """Perhaps a tally, and the claims that need no measure."""
        chance, lines = self.chance, []
        if chance.random() < 0.3:
            lines.append("<tally>")
            self.phrases["watched"] = ["noted"]
            self.phrases["measure"] = [*self.phrases["measure"], *["<place>#noted"] * 4]
        self.claims = chance.sample(STANDARD_CLAIMS, len(STANDARD_CLAIMS))
        lines.append(f"drop claim {', '.join(self.claims.pop() for _ in range(chance.randint(1, 3)))}")
        statement = chance.choice(["ends«; round; turn»", *["<place>«;possible »<condition>"] * 2])
        lines.append(f"claim plain<when>:\n    {self.fill(statement, 'lead')}")
        return lines

    def examples(self):
        self.titles = ["One", "Two", "Three"][: self.chance.choice([0, 0, 1, 2, 3])]
        return [
            self.fill(DECLARATIONS["example"][0].replace("<title>", title), "lead") for title in self.titles
        ]

    def changes(self):
        lines = self.chance.sample(CHANGES, self.chance.randint(1, 3))
        if self.titles and self.chance.random() < 0.5:
            lines.append("drop example " + ", ".join(f'«"{title}";{title}»' for title in self.titles))
        if self.chance.random() < 0.5:
            witness = f'«;\n    witness "{WITNESS}"»'
            claim = self.chance.choice(["plain", *self.claims])
            lines.append(f"replace «;false »claim {claim}«; when <constant>»:\n    <prose>{witness}")
        return lines

    def fill(self, form, player="who", name=""):
        while inner := re.search("«([^«»]*)»", form):
            form = form[: inner.start()] + self.chance.choice(inner[1].split(";")) + form[inner.end() :]
        if re.search(r"(for|first|best|random|together|split) \$ in |let \w+\$", form):
            name = f"x{next(self.names)}"
        lines = []
        for line in form.replace("$", name).replace("@", player).split("\n"):
            margin = "\n" + " " * (len(line) - len(line.lstrip()))

            def indented(found, margin=margin):
                return self._phrase(found[1], player, name).replace("\n", margin)

            lines.append(re.sub(r"<([a-z_]+)>", indented, line))
        return "\n".join(line for line in lines if line.strip() or not line)

    def _phrase(self, kind, player, name):
        if kind.endswith("_of_lead"):
            return self._phrase(kind.removesuffix("_of_lead"), "lead", name)
        if kind.startswith("wild_"):
            # These nest more freely, and often fail. They are written for a larger pack.
            phrase = random_phrase(self.chance, kind.removeprefix("wild_"), self.features)
            return self.fill(re.sub(r"\b(JH|KS|QS)\b", "<single>", phrase).replace("JK", "KS"), player)
        return self.fill(self.chance.choice(self.phrases[kind]), player, name)
