"""The generated rulesets reach the whole language, so that the comparison with a search of them does too."""

import random
from itertools import product

from cardproof.check import types
from cardproof.syntax import grammar, tree
from cardproof.syntax.diagnostics import CardproofError
from cardproof.syntax.parser import parse_file
from support import trials
from support.exhaustive import allowed_tables
from support.random_games import random_draft

MOST_RULESETS = 2000
# These are no part of a file: `--claim`, and the terminals that only error messages look at.
NOT_IN_FILES = ("lone_assertion", "layout")
UNWRITABLE = {types.NONE, types.ANYTHING, types.WORD}
BUILT_IN = {t for t in vars(types).values() if isinstance(t, types.Scalar)} - UNWRITABLE
VARIABLES = {"kind", "kind?", *map(str, BUILT_IN), *(str(types.or_none(type_)) for type_ in BUILT_IN)}
INDICES = ("no index", "player", "card", "kind", "range")


def is_about_odds(rule):
    """No survey of positions settles these. test_odds.py has a generator and a judge for them."""
    return rule.origin.name == "figure" or rule.alias in ("chance", "chance_ends")


def is_about_the_rulebook(rule):
    """These have no meaning in play."""
    parts = ("teaching", "paragraph", "rule_name", "reference_row", "label")
    return any(part in symbol.name for symbol in (rule.origin, *rule.expansion) for part in parts)


def productions():
    """As Lark expands them: each alternative, with every choice of its optional and repeated parts."""
    return [
        rule
        for rule in grammar.parser().rules
        if rule.origin.name not in NOT_IN_FILES
        and not is_about_odds(rule)
        and not is_about_the_rulebook(rule)
    ]


def wanted():
    return {
        *map(str, productions()),
        *(("var", *pair) for pair in product(VARIABLES, INDICES)),
        *(("zone", *pair) for pair in product(("pile", "set"), INDICES)),
        *("no copies", "some copies", "two packs"),
    }


def sort_of(ruleset, type_):
    is_kind = type_.name in ruleset.kinds
    return ("kind" if is_kind else type_.name) + "?" * type_.optional


def index_of(ruleset, family):
    if family.dimension is None:
        return "no index"
    type_ = ruleset.types[family.dimension]
    return "range" if tree.range_ends(family.dimension) else sort_of(ruleset, types.item_type(type_) or type_)


def features(ruleset):
    for family in ruleset.values.values():
        if isinstance(family, tree.Var):
            yield "var", sort_of(ruleset, ruleset.types[family]), index_of(ruleset, family)
        elif isinstance(family, tree.Zone):
            yield "zone", family.shape.text, index_of(ruleset, family)
    faces = allowed_tables(ruleset)[0].faces
    singles = sum(faces.count(face) == 1 for face in faces)
    yield {len(faces): "no copies", 0: "two packs"}.get(singles, "some copies")


def test_every_production_and_every_type_of_variable_is_generated(tmp_path, monkeypatch):
    reduced, callbacks = set(), grammar.parser()._callbacks
    for rule in productions():

        def noting(children, text=str(rule), build=callbacks[rule]):
            reduced.add(text)
            return build(children)

        monkeypatch.setitem(callbacks, rule, noting)
    # Each file is parsed afresh, even if it was read before.
    monkeypatch.setattr("cardproof.check.imports._parse", parse_file)
    missing = wanted()
    for seed in range(MOST_RULESETS):
        draft = random_draft(random.Random(seed))
        reduced.clear()
        try:
            ruleset = trials.written(draft.claiming([{0, 1}] * len(draft.measures)), draft.roots, tmp_path)
        except CardproofError as problem:
            assert problem.diagnostics[0].code in trials.FAIR_REFUSALS, f"seed {seed}: {problem}"
            continue
        missing -= {*reduced, *features(ruleset)}
        if not missing:
            return
    raise AssertionError("add forms to support/phrases/ for:\n" + "\n".join(sorted(map(str, missing))))
