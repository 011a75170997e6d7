"""Where a piece of text stands among the declarations, and which definitions it leans on."""

from collections import deque
from collections.abc import Iterable, Iterator

from cardproof.check.merge import keyword_of
from cardproof.check.ruleset import Ruleset
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span


def is_within(inner: Span, outer: Span) -> bool:
    return inner.source.name == outer.source.name and outer.start <= inner.start <= inner.end <= outer.end


def declaration_at(ruleset: Ruleset, at: Span) -> tree.Node | None:
    """Of a replacement, the new definition. A file's own prose counts as a declaration."""
    for file in (file for file in ruleset.files if file.source.name == at.source.name):
        for part in (*file.declarations, *tree.children(file.doc)):
            if is_within(at, part.span):
                return part.definition if isinstance(part, tree.Replace) else part
    return None


def called(declaration: tree.Node | None) -> str:
    """As a message names it."""
    match declaration:
        case tree.Example():
            return f"the example “{declaration.name.text}”"
        case tree.Players() | tree.PackInPlay():
            return f"the `{keyword_of(declaration)}` line"
        case tree.Named(name=name):
            return "`main`" if name.text == "main" else f"the {keyword_of(declaration)} `{name.text}`"
        case tree.Hook(moment=moment):
            return f"the hook `{moment.when} {moment.step.text}`"
        case tree.Default():
            return f"the default of `{declaration.name.text}`"
        case tree.Require():
            return "a `require`"
    return "the rulebook"


def formal_parts(root: tree.Node) -> Iterator[tree.Node]:
    """`root` and everything under it, but for what describes it."""
    pending = [root]
    while pending:
        node = pending.pop()
        if not isinstance(node, tree.Doc):
            yield node
            pending += reversed(tree.children(node))


def trails(ruleset: Ruleset, roots: Iterable[tree.Node]) -> Iterator[tuple[tree.Node, ...]]:
    """Each part of the roots and of all that they name, nearest first, after the names that lead to it."""
    pending: deque[tuple[tree.Node, tuple[tree.Node, ...]]] = deque((root, ()) for root in roots)
    visited: set[tree.Node] = set()
    while pending:
        root, way = pending.popleft()
        for node in formal_parts(root):
            yield *way, node
            meaning = ruleset.meanings.get(node) if isinstance(node, tree.Name) else None
            if isinstance(meaning, tree.Definition) and meaning not in visited:
                visited.add(meaning)
                pending.append((meaning, (*way, node)))


def parts_used(ruleset: Ruleset, roots: Iterable[tree.Node]) -> Iterator[tree.Node]:
    return (trail[-1] for trail in trails(ruleset, roots))
