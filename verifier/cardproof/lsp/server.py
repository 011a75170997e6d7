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
from cardproof.lsp.verdicts import labels, last_verdict
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Diagnostic, Span

# Errors wait for a pause in the typing.
_PAUSE_SECONDS = 0.15
# How often the disk is looked at, for new verdicts and for changes to files that are not open.
_LOOK_EVERY = 0.5
_TOP = lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0))

# pygls patches a text by Python's idea of a line, which is not an editor's, so ask for it whole.
server = LanguageServer("cardproof", version("cardproof"), lsp.TextDocumentSyncKind.Full)
documents = Documents(server)
_publishing: dict[str, asyncio.Task[None]] = {}
# The event loop holds its tasks only weakly.
_background: list[asyncio.Task[None]] = []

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
    _publish_all([params.text_document.uri, *documents.refresh()])


def _publish_all(uris: list[str]) -> None:
    for uri in dict.fromkeys(uris):
        if uri in _publishing:
            _publishing[uri].cancel()
        _publishing[uri] = asyncio.ensure_future(_publish(uri))


@server.feature(lsp.INITIALIZED)
def started(_params: lsp.InitializedParams) -> None:
    _background.append(asyncio.ensure_future(_follow_the_disk()))


async def _follow_the_disk() -> None:
    while True:
        await asyncio.sleep(_LOOK_EVERY)
        if documents.used_files.have_changed():
            _publish_all(documents.refresh())
        if documents.verdict_files.have_changed():
            documents.verdict_files.renew()
            _show_verdicts_again()


def _show_verdicts_again() -> None:
    workspace = server.client_capabilities.workspace
    if workspace and workspace.inlay_hint and workspace.inlay_hint.refresh_support:
        server.workspace_inlay_hint_refresh(None)
    if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
        server.workspace_code_lens_refresh(None)


def _has_inlay_hints() -> bool:
    features = server.client_capabilities.text_document
    return features is not None and features.inlay_hint is not None


async def _publish(uri: str) -> None:
    await asyncio.sleep(_PAUSE_SECONDS)
    analysis = await documents.analysis(uri)
    found = [_diagnostic(problem, analysis) for problem in analysis.problems] if analysis else []
    server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found))
    # An editor asks again only about the file that was edited, and others may use it.
    _show_verdicts_again()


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
    if isinstance(meaning, tree.Claim) and (verdict := last_verdict(analysis, meaning)):
        text = f"{text}\n\n{verdict}"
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


@server.feature(lsp.TEXT_DOCUMENT_INLAY_HINT)
async def inlay_hints(params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    wanted = range(params.range.start.line, params.range.end.line + 1)
    shown = await _verdicts(params.text_document.uri)
    return [
        lsp.InlayHint(line.end, text, padding_left=True) for line, text in shown if line.end.line in wanted
    ]


@server.feature(lsp.TEXT_DOCUMENT_CODE_LENS)
async def code_lenses(params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    """For an editor that has no inlay hints. Another would show each verdict twice."""
    shown = [] if _has_inlay_hints() else await _verdicts(params.text_document.uri)
    return [lsp.CodeLens(line, lsp.Command(text, "")) for line, text in shown]


async def _verdicts(uri: str) -> list[tuple[lsp.Range, str]]:
    if not (analysis := await documents.analysis(uri)):
        return []
    ruler = documents.ruler(analysis.source)
    return [(ruler.range(label.line), label.text) for label in labels(analysis)]
