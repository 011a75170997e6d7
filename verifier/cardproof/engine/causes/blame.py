"""Names the rule that a statement belongs to. The author's own file is named before a bundled one."""

from collections.abc import Iterator

from cardproof.check.imports import is_bundled
from cardproof.check.ruleset import Ruleset
from cardproof.ir.lower.emitter import Origin
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span


def blamed(ruleset: Ruleset, origin: Origin | None, at: Span) -> tuple[str, Span]:
    """Such as "your rule `bolting`", and the line to look at."""
    rule = rule_at(ruleset, at)
    if origin is None or is_own(ruleset, at):
        return rule, at
    for definition in _defs_used(ruleset, origin.source):
        if is_own(ruleset, definition.span):
            return f"{rule}, with your `{definition.name.text}`,", definition.name.span
    caller = origin.outer
    while caller and isinstance(caller.source, tree.Run | tree.If | tree.For | tree.Binding | tree.Repeat):
        if is_own(ruleset, caller.source.span):
            return f"{rule}, run by {rule_at(ruleset, caller.source.span)},", caller.source.span
        caller = caller.outer
    return rule, at


def is_own(ruleset: Ruleset, at: Span) -> bool:
    """Whether it is in a file of the author's own; or if there is none, in a variant."""
    own = [file for file in ruleset.files if not is_bundled(file.source)]
    own = own or [file for file in ruleset.files if file.header.kind == "variant"]
    return any(file.source == at.source for file in own)


def rule_at(ruleset: Ruleset, at: Span) -> str:
    is_added = any(file.source == at.source and file.header.kind == "variant" for file in ruleset.files)
    whose = "your" if is_added and not is_bundled(at.source) else "the"
    declarations = (each for file in ruleset.files if file.source == at.source for each in file.declarations)
    around = next((each for each in declarations if each.span.start <= at.start < each.span.end), None)
    match around.definition if isinstance(around, tree.Replace) else around:
        case tree.Hook(moment=moment):
            return f"{whose} rule {moment.when} `{moment.step.text}`"
        case tree.Tally(name=name):
            return f"{whose} tally `{name.text}`"
        case tree.Named(name=name):
            return f"{whose} rule `{name.text}`"
    return "a rule"


def _defs_used(ruleset: Ruleset, statement: tree.Node) -> Iterator[tree.Def]:
    """The nearest first. The statements inside a block are rules of their own."""
    pending = [part for part in tree.children(statement) if not isinstance(part, tree.Statement)]
    seen: set[tree.Node] = set()
    while pending:
        for name in tree.descendants(pending.pop(0)):
            meaning = ruleset.meanings.get(name) if isinstance(name, tree.Name) else None
            if isinstance(meaning, tree.Def) and meaning not in seen:
                seen.add(meaning)
                pending.append(meaning.value)
                yield meaning
