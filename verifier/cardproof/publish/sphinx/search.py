"""Hands the search page every passage, as a script, since a page opened from a disk may fetch nothing."""

import json
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from cardproof.publish.sphinx import passages
from cardproof.publish.sphinx.domain import Page, pages
from cardproof.syntax.diagnostics import printable
from cardproof.syntax.files import write_atomically

_INDEX = "cardproof-passages.js"


def note_sections(app: Sphinx, doctree: nodes.document) -> None:
    if app.config.cardproof_search_site:
        pages(app.env).setdefault(app.env.docname, Page()).passages.extend(passages.of_sections(doctree))


def equip_search_page(app: Sphinx, page: str, *_details: object) -> None:
    if page != "search":
        return
    listed = [
        _described(passage, app.builder.get_target_uri(name))
        for name, found in sorted(pages(app.env).items())
        if not {"no-search", "nosearch"} & app.env.metadata.get(name, {}).keys()
        for passage in found.passages
    ]
    index = {"passages": listed, "isWholeSite": app.config.cardproof_search_site}
    text = json.dumps(index, separators=(",", ":"))
    write_atomically(Path(app.outdir, "_static", _INDEX), f"const CARDPROOF_PASSAGES = {text};\n")
    for script in (_INDEX, "cardproof-search.js"):
        app.add_js_file(script, loading_method="defer")


def _described(passage: passages.Passage, address: str) -> dict[str, object]:
    return {
        "kind": passage.kind,
        "rank": passages.KINDS.index(passage.kind),
        "title": printable(passage.title),
        "text": printable(passage.text),
        "place": printable(passage.place),
        "names": passage.names,
        "isOptional": passage.is_optional,
        "address": f"{address}#{passage.anchor}" if passage.anchor else address,
    }
