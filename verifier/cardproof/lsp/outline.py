"""A file's declarations, as an editor lists them."""

from collections.abc import Iterable, Iterator

from lsprotocol.types import DocumentSymbol, SymbolKind

from cardproof.check.merge import keyword_of
from cardproof.lsp.positions import Ruler
from cardproof.syntax import tree

_KINDS = {
    **dict.fromkeys(("step", "action"), SymbolKind.Method),
    **dict.fromkeys(("zone", "var", "tally"), SymbolKind.Variable),
    **dict.fromkeys(("duty", "advice"), SymbolKind.Interface),
    **dict.fromkeys(("claim", "example"), SymbolKind.Boolean),
    "def": SymbolKind.Function,
    "kind": SymbolKind.Enum,
}


def outline(declarations: Iterable[tree.Declaration], ruler: Ruler) -> Iterator[DocumentSymbol]:
    for declaration in declarations:
        whole = ruler.range(declaration.span)
        match declaration.definition if isinstance(declaration, tree.Replace) else declaration:
            case tree.Named(name=name) as definition if name.text.strip():
                keyword = keyword_of(definition)
                kind = _KINDS.get(keyword, SymbolKind.Constant)
                yield DocumentSymbol(name.text, kind, whole, ruler.range(name.span), detail=keyword)
            case tree.Wording(name=name):
                yield DocumentSymbol(
                    name.text, SymbolKind.String, whole, ruler.range(name.span), detail="wording"
                )
            case tree.Hook(moment=moment):
                title = f"{moment.when} {moment.step.text}"
                yield DocumentSymbol(title, SymbolKind.Event, whole, ruler.range(moment.span))
