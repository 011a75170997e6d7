"""Where a reader says how many are playing, and by which options. The page's script draws the controls."""

from cardproof.publish.content.rulebook import Option, Rules
from cardproof.publish.content.tables import Setting
from cardproof.publish.render import elements as e
from cardproof.publish.render import marks
from cardproof.syntax.diagnostics import printable


def chooser(rules: Rules) -> e.Box:
    options = {option.rule.name: option for option in rules.options}
    offered = [_described(setting, options.get(setting.name)) for setting in rules.settings.offered]
    refusals = marks.plain_cases(rules.settings.refusals)
    return e.box("chooser", **marks.data(settings=offered, refusals=refusals))


def _described(setting: Setting, option: Option | None) -> dict[str, object]:
    """The number of players is no option."""
    return {
        "name": setting.name,
        "title": printable(option.rule.title) if option else "Players",
        "values": [(value, printable(option.labels[value]) if option else value) for value in setting.values],
        "defaults": marks.plain_cases(setting.defaults),
    }
