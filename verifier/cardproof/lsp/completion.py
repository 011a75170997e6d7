"""Suggests the next word. The line being typed seldom parses, so this goes by the text before it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from lsprotocol.types import CompletionItem
from lsprotocol.types import CompletionItemKind as Kind

from cardproof.check.imports import SUFFIX, bundled
from cardproof.check.ruleset import Ruleset
from cardproof.check.types import CARD_PARTS
from cardproof.lsp.analysis import Analysis
from cardproof.lsp.describe import BUILT_INS, heading
from cardproof.lsp.phrases import PARAMETER_TYPES
from cardproof.syntax import grammar, tree

_FILE = re.compile(r"^(use\b.*|variant\b.*\bof)\s*\Z")
_ACTION = re.compile(r"(\b(chooses|may)(\s.*\bor)?|\b(can|on|alongside|wording\s+action))\s+\Z")
_STEP = re.compile(r"(\b(stop|restart|before|after|ends|wording\s+step)\s+|\btimes\((\w+\s+in\s+)?)\Z")
_DECLARATION_START = re.compile(r"^[^\s#]", re.MULTILINE)
_BINDER = re.compile(r"\b(?:let|for|best|first|random|split|together)\s+(\w+)")
_PARAMETER = re.compile(r"[(,]\s*(?:blind\s+(?=\w+\s+in\b))?([^\W\d]\w*)")
_INDEX = re.compile(r"\[\s*(\w+)\s*:")
_PARAMETER_TYPE = re.compile(r"^(replace\s+)?(def|step|action)\b.*[(,]\s*\w+\s*:\s*\Z")
_SIDE = re.compile(r"^\s+(move|turn)\s.*[\w)\]]\s+face\s+\Z")
_TYPES = ("number", "bool", "player", "card", *PARAMETER_TYPES)
_KINDS: dict[type[tree.Definition], Kind] = {
    tree.Def: Kind.Function,
    tree.Step: Kind.Method,
    tree.Action: Kind.Method,
    tree.Option: Kind.Constant,
    tree.Kind: Kind.Enum,
}


def completions(analysis: Analysis, ruleset: Ruleset | None, offset: int) -> list[CompletionItem]:
    """`ruleset` is the last that this file made, if it ever made one."""
    before = analysis.source.text[:offset]
    line = before[before.rfind("\n") + 1 :]
    lead = line[: len(line) - len(re.split(r"\W", line)[-1])][-200:]
    if lead.endswith("."):
        return list(_words(CARD_PARTS, Kind.Property))
    if _SIDE.match(lead):
        return list(_words(("up", "down"), Kind.Keyword))
    if _PARAMETER_TYPE.match(lead):
        return list(_words({*_TYPES, *(ruleset.kinds if ruleset else ())}, Kind.TypeParameter))
    if _FILE.match(lead):
        nearby = (path.stem for path in Path(analysis.source.name).parent.glob(f"*{SUFFIX}"))
        return list(_words({*bundled(), *nearby}, Kind.File))
    wanted = tree.Action if _ACTION.search(lead) else tree.Step if _STEP.search(lead) else tree.Definition
    items = [
        CompletionItem(name, kind=_KINDS.get(type(d), Kind.Variable), detail=_detail(ruleset, d))
        for name, d in _definitions(analysis, ruleset).items()
        if isinstance(d, wanted)
    ]
    if wanted is tree.Definition:
        items += _words(_local_names(before), Kind.Variable)
        items += _words([*ruleset.members, *ruleset.words_of_options] if ruleset else (), Kind.EnumMember)
        items += _words(BUILT_INS, Kind.Function)
        items += _words(grammar.keywords(), Kind.Keyword)
    return list({item.label: item for item in reversed(items)}.values())


def _detail(ruleset: Ruleset | None, definition: tree.Definition) -> str | None:
    return heading(ruleset, definition) if ruleset else None


def _words(words: Iterable[str], kind: Kind) -> Iterator[CompletionItem]:
    return (CompletionItem(word, kind=kind) for word in sorted(words))


def _definitions(analysis: Analysis, ruleset: Ruleset | None) -> dict[str, tree.Definition]:
    usable = tree.Def | tree.Step | tree.Zone | tree.Var | tree.Option | tree.Kind | tree.Pack
    own = {d.name.text: d for d in analysis.declarations if isinstance(d, usable)}
    return {**own, **ruleset.packs, **ruleset.values, **ruleset.steps} if ruleset else dict(own)


def _local_names(before: str) -> set[str]:
    start = max((found.start() for found in _DECLARATION_START.finditer(before)), default=0)
    declaration = before[start:]
    first_line = declaration.partition("\n")[0]
    return {*_PARAMETER.findall(first_line), *_INDEX.findall(first_line), *_BINDER.findall(declaration)}
