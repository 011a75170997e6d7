"""What applies at which tables."""

from itertools import product

import pytest

from cardproof.check.loader import load
from cardproof.ir.configure import configure, render
from cardproof.ir.setup import written
from cardproof.publish.content.order import Outline
from cardproof.publish.content.tables import ALWAYS, Tables
from cardproof.publish.content.tables.when import holds
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError
from support.house_rules import HOUSE
from support.rulesets import write_rules


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    return load(write_rules(tmp_path_factory.mktemp("house"), HOUSE, "house"))


def every_table(settings):
    names = [setting.name for setting in settings.offered]
    for values in product(*(setting.values for setting in settings.offered)):
        yield dict(zip(names, values, strict=True))


def case_at(cases, table):
    return next((text for when, text in cases if holds(when, table)), None)


def test_each_table_has_the_rules_numbers_and_refusal_that_it_has_when_set_up_alone(house):
    tables = Tables(house)
    numbers = [part for part in house.steps["dealing"].doc.prose.parts if isinstance(part, tree.Expression)]
    refused = 0
    for table in every_table(tables.settings):
        try:
            setup = configure(house, options=table)
        except CardproofError as problem:
            assert case_at(tables.settings.refusals, table) == problem.diagnostics[0].title
            refused += 1
            continue
        assert case_at(tables.settings.refusals, table) is None
        live = Outline([setup]).live
        for step in house.steps.values():
            assert holds(tables.of_rule(step), table) == (step in live), (step.name.text, table)
        for number in numbers:
            alone = tree.Prose(number.span, (number,))
            assert case_at(tables.of_expression(number), table) == render(alone, setup)
    assert refused == 2


def test_a_default_follows_the_number_of_players(house):
    offered = {setting.name: setting for setting in Tables(house).settings.offered}
    assert list(offered) == ["players", "ration", "peek", "bonus"]
    assert [case_at(offered["ration"].defaults, {"players": size}) for size in "23"] == ["2", "1"]


def test_a_table_with_an_unlisted_option_changed_is_no_readers_table(house):
    tables = Tables(house)
    usual = configure(house)
    table = {name: written(value) for name, value in usual.options.items() if name != "stake"}
    assert holds(tables.at(usual), table)
    assert not holds(tables.at(configure(house, options={"stake": 5})), table)


def test_an_example_is_tied_only_to_the_options_that_its_rules_read(house):
    found = Tables(house).of_example(house.examples["The deal for two"])
    assert [dict(term) for term in found] == [{"players": ("2",), "ration": ("2",)}]


def test_many_options_cost_no_more_than_their_sum(tmp_path):
    names = [f"extra_{number}" for number in range(40)]
    options = "".join(f"option {name}: bool = false\n" for name in names)
    rules = HOUSE.replace("if peek or players == 3:", f"if {' or '.join(names)}:")
    tally = " + ".join(f"(1 if {name} else 0)" for name in names)
    rules = rules.replace("if is_generous:", f"if {tally} > 39:").replace(
        "zone stock", options + "zone stock"
    )
    ruleset = load(write_rules(tmp_path, rules))
    tables = Tables(ruleset)
    assert len(tables.of_rule(ruleset.steps["peeking"])) == len(names)
    assert tables.of_rule(ruleset.steps["favouring"]) == ALWAYS, "too many to try, so it is always shown"
