"""Where a reader says how many are playing, and by which options. The page's script draws the controls."""

from collections.abc import Mapping

from cardproof.publish.content import wording
from cardproof.publish.content.tables import Setting, Settings
from cardproof.publish.render import elements as e
from cardproof.publish.render import marks
from cardproof.syntax.diagnostics import printable

# By an option's name: its title, and words for its values.
Labels = Mapping[str, tuple[str, Mapping[str, str]]]

_TRUTHS = {"true": "yes", "false": "no"}


def chooser(settings: Settings, labels: Labels | None = None) -> e.Box:
    offered = [_described(setting, labels or {}) for setting in settings.offered]
    return e.box("chooser", **e.data(settings=offered, refusals=marks.plain_cases(settings.refusals)))


def _described(setting: Setting, labels: Labels) -> dict[str, object]:
    title, words = labels.get(setting.name, (wording.heading(setting.name), {}))
    values = [(v, printable(words.get(v) or _TRUTHS.get(v) or v.replace("_", " "))) for v in setting.values]
    defaults = marks.plain_cases(setting.defaults)
    return {"name": setting.name, "title": printable(title), "values": values, "defaults": defaults}
