"""Renames declarations throughout a file. The text stays as it is; only the tree's names change."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from cardproof.syntax import tree

Namespace = Literal["value", "step", "duty", "claim", "example", "pack"]
Key = tuple[Namespace, str]

# By the keyword that declares or drops a name.
NAMESPACES: dict[str, Namespace] = {
    **dict.fromkeys(("kind", "option", "zone", "var", "tally", "def"), "value"),
    **dict.fromkeys(("step", "action"), "step"),
    **dict.fromkeys(("duty", "advice"), "duty"),
    "claim": "claim",
    "example": "example",
    "pack": "pack",
}
# The fields whose names are not those of values; None for a word that nothing declares.
_FIELDS: dict[tuple[type[tree.Node], str], Namespace | None] = {
    (tree.Step, "name"): "step",
    (tree.Action, "name"): "step",
    (tree.Action, "alongside"): "step",
    (tree.Run, "call"): "step",
    (tree.Chooses, "offers"): "step",
    (tree.Can, "offer"): "step",
    (tree.Leave, "step"): "step",
    (tree.Moment, "step"): "step",
    (tree.Duty, "action"): "step",
    (tree.Assertion, "step"): "step",
    (tree.Example, "start"): "step",
    (tree.Duty, "name"): "duty",
    (tree.Remark, "duties"): "duty",
    (tree.Claim, "name"): "claim",
    (tree.Example, "name"): "example",
    (tree.Pack, "name"): "pack",
    (tree.PackInPlay, "pack"): "pack",
    (tree.PackInPlay, "name"): None,
    (tree.Players, "name"): None,
    (tree.Attribute, "name"): None,
    (tree.Zone, "shape"): None,
    (tree.Zone, "sight"): None,
    (tree.Var, "sight"): None,
    (tree.Drop, "keyword"): None,
    (tree.Wording, "sort"): None,
    (tree.Use, "names"): None,
}


def rule_namespaces(keyword: str | None) -> tuple[Namespace, ...]:
    """Where a rule that a section or a term names is looked for, in order."""
    if keyword is None:
        return "step", "duty", "value"
    return (NAMESPACES.get(keyword, "step"),)


class Renaming:
    """A local name changes with the value that it hides, and so goes on hiding it."""

    def __init__(self, new_names: Mapping[Key, str]) -> None:
        self._new_names = new_names

    def of_file(self, file: tree.File) -> tree.File:
        doc, declarations = self._within((file.doc, file.declarations), "value")
        return replace(file, doc=doc, declarations=declarations)

    def _word(self, word: str, namespace: Namespace | None) -> str:
        return self._new_names.get((namespace, word), word) if namespace else word

    def _within(self, part: Any, namespace: Namespace | None) -> Any:
        """What has nothing to rename stays the same object."""
        if isinstance(part, tuple):
            items = tuple(self._within(item, namespace) for item in part)
            return part if items == part else items
        if not isinstance(part, tree.Node):
            return part
        changes = {field: self._field(part, field, namespace) for field in vars(part)}
        return part if changes == vars(part) else replace(part, **changes)

    def _field(self, node: tree.Node, field: str, namespace: Namespace | None) -> Any:
        value = getattr(node, field)
        match node, field:
            case tree.Name(), "text":
                return self._word(value, namespace)
            case tree.MoveText(), "text":
                action, *arguments = value.split()
                return " ".join([self._word(action, "step"), *(self._word(a, "value") for a in arguments)])
            case tree.Option(values=(str(kind),)), "values":
                return (self._word(kind, "value"),)
            case tree.Drop(keyword=keyword), "name":
                return self._within(value, NAMESPACES.get(keyword.text))
            case tree.RuleName(keyword=word), "name":
                renamed = (space for space in rule_namespaces(word) if (space, value.text) in self._new_names)
                return self._within(value, next(renamed, None))
            case tree.Wording(sort=tree.Name()), "name":
                return self._within(value, "step")
            case tree.Call(name=tree.Name(text="times")), "arguments":
                return self._within(value, "step")
            case (tree.Call(), "name") | (tree.Binary(), _):
                return self._within(value, namespace)
        return self._within(value, _FIELDS.get((type(node), field), "value"))
