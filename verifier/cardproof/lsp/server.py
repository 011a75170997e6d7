"""Answers the requests of the language server protocol."""

import asyncio
from importlib.metadata import version

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from cardproof.lsp.analysis import Analysis
from cardproof.lsp.completion import completions
from cardproof.lsp.describe import BUILT_INS, describe
from cardproof.lsp.documents import Documents
from cardproof.lsp.outline import outline
from cardproof.lsp.phrases import Explanation, explanation_at
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Diagnostic, Span

# Errors wait for a pause in the typing.
_PAUSE_SECONDS = 0.15
_TOP = lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0))

# pygls patches a text by Python's idea of a line, which is not an editor's, so ask for it whole.
server = LanguageServer("cardproof", version("cardproof"), lsp.TextDocumentSyncKind.Full)
documents = Documents(server)
_publishing: dict[str, asyncio.Task[None]] = {}

Edit = (
    lsp.DidOpenTextDocumentParams
    | lsp.DidChangeTextDocumentParams
    | lsp.DidSaveTextDocumentParams
    | lsp.DidCloseTextDocumentParams
)


def serve() -> None:
    server.start_io()


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def edited(params: Edit) -> None:
    for uri in dict.fromkeys([params.text_document.uri, *documents.refresh()]):
        if uri in _publishing:
            _publishing[uri].cancel()
        _publishing[uri] = asyncio.ensure_future(_publish(uri))


async def _publish(uri: str) -> None:
    await asyncio.sleep(_PAUSE_SECONDS)
    analysis = await documents.analysis(uri)
    found = [_diagnostic(problem, analysis) for problem in analysis.problems] if analysis else []
    server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found))


def _diagnostic(problem: Diagnostic, analysis: Analysis) -> lsp.Diagnostic:
    """A problem in a file that this one uses is shown at the top, with a link to it."""
    message, related, at = "\n".join(filter(None, (problem.title, problem.hint))), problem.related, _TOP
    if problem.span and problem.span.source == analysis.source:
        at = documents.ruler(analysis.source).range(problem.span)
    elif problem.span:
        message, related = f"{problem.span}: {message}", ((problem.span, problem.title), *related)
    links = [lsp.DiagnosticRelatedInformation(documents.location(span), label) for span, label in related]
    severity = lsp.DiagnosticSeverity.Warning if problem.is_warning else lsp.DiagnosticSeverity.Error
    code = problem.code.value
    return lsp.Diagnostic(at, message, severity, code, source="cardproof", related_information=links)


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
async def hover(params: lsp.HoverParams) -> lsp.Hover | None:
    if not (analysis := await documents.analysis(params.text_document.uri)):
        return None
    ruler = documents.ruler(analysis.source)
    offset = ruler.offset(params.position)
    found = _about_name(analysis, offset) or explanation_at(analysis, offset)
    # As plain text, since an author's prose is not markup.
    return found and lsp.Hover(
        lsp.MarkupContent(lsp.MarkupKind.PlainText, found.text), ruler.range(found.span)
    )


def _about_name(analysis: Analysis, offset: int) -> Explanation | None:
    if not (name := analysis.name_at(offset)):
        return None
    meaning, text = analysis.meaning(name), BUILT_INS.get(name.text)
    is_local = any(_binds(node, name) for node in analysis.nodes_at(offset))
    if analysis.ruleset and meaning and (is_local or not (text and meaning is name)):
        is_sound = all(problem.is_warning for problem in analysis.problems)
        text = describe(analysis.ruleset, meaning, is_sound)
    return Explanation(name.span, text) if text else None


def _binds(node: tree.Node, name: tree.Name) -> bool:
    return isinstance(node, tree.Let | tree.Binding | tree.Parameter) and node.name is name


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
async def definition(params: lsp.DefinitionParams) -> lsp.Location | None:
    analysis = await documents.analysis(params.text_document.uri)
    name = analysis and analysis.name_at(documents.ruler(analysis.source).offset(params.position))
    if not (analysis and name):
        return None
    if path := analysis.used_file(name):
        return lsp.Location(path.resolve().as_uri(), _TOP)
    meaning = analysis.meaning(name)
    if analysis.ruleset and isinstance(meaning, tree.Definition) and meaning.name is name:
        meaning = analysis.ruleset.replaced.get(meaning, meaning)
    span = _own_name(meaning) if meaning else None
    return documents.location(span) if span else None


def _own_name(meaning: tree.Node) -> Span | None:
    if isinstance(meaning, tree.Claim) and meaning.span.text == meaning.name.text:
        return None  # a standard claim, which is in no file
    return meaning.name.span if isinstance(meaning, tree.Definition | tree.Member) else meaning.span


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["."]))
async def completion(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    uri = params.text_document.uri
    if not (analysis := await documents.analysis(uri)):
        return []
    offset = documents.ruler(analysis.source).offset(params.position)
    return completions(analysis, documents.last_rulesets.get(uri), offset)


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
async def symbols(params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    analysis = await documents.analysis(params.text_document.uri)
    return list(outline(analysis.declarations, documents.ruler(analysis.source))) if analysis else []
