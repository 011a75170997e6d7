"""The open files and their analyses, which run beside the protocol so as not to block it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lsprotocol.types import Location
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from cardproof.check.imports import SUFFIX
from cardproof.check.ruleset import Ruleset
from cardproof.lsp.analysis import Analysis, analyse
from cardproof.lsp.positions import Ruler
from cardproof.prove.last_verdicts import notes_path
from cardproof.syntax.diagnostics import Source, Span
from cardproof.syntax.files import source_of
from cardproof.syntax.stamps import Stamps


class Documents:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._worker = ThreadPoolExecutor(1)
        self._analyses: dict[str, asyncio.Future[Analysis]] = {}
        self._typed: dict[str, tuple[Source, str]] = {}
        # For completion while a file does not parse.
        self.last_rulesets: dict[str, Ruleset] = {}
        # What the open files use, and where `verify` leaves its verdicts on them.
        self.used_files, self.verdict_files = Stamps(), Stamps()

    def refresh(self) -> list[str]:
        """Any file may use any other, so every analysis goes. Returns the files that are open."""
        texts = {document.uri: document.source for document in self._server.workspace.text_documents.values()}
        self._typed = {uri: (source_of(str(_path(uri)), text), text) for uri, text in texts.items()}
        self._analyses = {}
        self.last_rulesets = {uri: ruleset for uri, ruleset in self.last_rulesets.items() if uri in texts}
        self.used_files = Stamps()
        self.verdict_files = Stamps(notes_path(_path(uri)) for uri in texts)
        return list(texts)

    async def analysis(self, uri: str) -> Analysis | None:
        """Of the text as it is on return; None if the file is not open."""
        while uri in self._typed:
            if uri not in self._analyses:
                sources = {Path(source.name): source for source, _ in self._typed.values()}
                loop = asyncio.get_running_loop()
                self._analyses[uri] = loop.run_in_executor(self._worker, analyse, _path(uri), sources)
            pending = self._analyses[uri]
            # Others may wait for the same analysis, so cancelling one request must not cancel it.
            found = await asyncio.shield(pending)
            if found.ruleset:
                self.last_rulesets[uri] = found.ruleset
                self.used_files.add(found.ruleset.paths.values())
            if self._analyses.get(uri) is pending:
                return found
        return None

    def ruler(self, source: Source) -> Ruler:
        typed = next((text for known, text in self._typed.values() if known == source), source.text)
        return Ruler(source, typed, self._server.workspace.position_codec)

    def location(self, span: Span) -> Location:
        uris = (uri for uri, (source, _) in self._typed.items() if source == span.source)
        uri = next(uris, None) or Path(span.source.name).resolve().as_uri()
        return Location(uri, self.ruler(span.source).range(span))


def _path(uri: str) -> Path:
    """A buffer that was never saved stands in the working folder."""
    return Path(to_fs_path(uri) or f"{uri.replace('/', '_')}{SUFFIX}").resolve()
