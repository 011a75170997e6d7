"""The formal text that folds out under a rule."""

import re

from cardproof.check.ruleset import Ruleset
from cardproof.publish.content.order import Source, has_prose, lineage
from cardproof.syntax import tree


def without_prose(declaration: tree.Node) -> str:
    span = declaration.span
    text = span.text
    prose = [node for node in tree.descendants(declaration) if isinstance(node, tree.Prose)]
    # A claim that keeps the statement it replaces has parts that lie in another file.
    own = (p.span for p in prose if p.span.source is span.source and span.start < p.span.start < span.end)
    for part in sorted(own, key=lambda part: -part.start):
        text = re.sub(r"\n[^\n]*$", "", text[: part.start - span.start]) + text[part.end - span.start :]
    return text.rstrip()


class FormalText:
    """Gives each rule its text, followed by the variables and helper defs that no earlier rule has shown."""

    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset = ruleset
        self.shown: set[tree.Node] = set()

    def of(self, rule: Source) -> str:
        parts: list[tree.Node] = [*reversed(lineage(self._ruleset, rule))]
        self.shown.update(parts)
        for part in parts:  # grows as it goes
            for node in tree.descendants(part):
                meaning = self._ruleset.meanings.get(node) if isinstance(node, tree.Name) else None
                if meaning and meaning not in self.shown and self._is_helper(meaning):
                    self.shown.add(meaning)
                    parts.append(meaning)
        return "\n\n".join(map(self._text, parts))

    def _is_helper(self, node: tree.Node) -> bool:
        if isinstance(node, tree.Def):
            return not has_prose(self._ruleset, node)
        return isinstance(node, tree.Var | tree.Pack)

    def _text(self, node: tree.Node) -> str:
        text = without_prose(node)
        if isinstance(node, tree.Claim) and node.assertion:
            statement = node.assertion.span
            if statement.source is not node.span.source and statement.text != node.name.text:
                text += f"\n    {statement.text}"
        return f"replace {text}" if node in self._ruleset.replaced else text
