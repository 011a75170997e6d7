"""Hooks the `cards` domain, the lexer and the static files into Sphinx."""

from importlib.metadata import version
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.typing import ExtensionMetadata

from cardproof.engine.cores import core_count
from cardproof.publish.lexer import CardsLexer
from cardproof.publish.render import elements
from cardproof.publish.sphinx import domain, search
from cardproof.publish.sphinx.directives import GamesDirective, RulebookDirective, RuleDirective


def register(app: Sphinx) -> ExtensionMetadata:
    app.add_domain(domain.CardsDomain)
    app.add_directive_to_domain(elements.DOMAIN, "rulebook", RulebookDirective)
    app.add_directive_to_domain(elements.DOMAIN, "rule", RuleDirective)
    app.add_directive_to_domain(elements.DOMAIN, "games", GamesDirective)
    app.add_post_transform(domain.FillCatalogues)
    app.add_lexer(elements.DOMAIN, CardsLexer)
    for node in (elements.Box, elements.Line, elements.Word):
        app.add_node(node, html=(elements.open_tag, elements.close_tag))
    # For generated pages, which must not carry a user's paths in their markup.
    app.add_config_value("_cardproof_files", {}, "env", types=dict)
    app.add_config_value("cardproof_verify", False, "env", types=bool)
    # The verifier's workers for each page. Sphinx may be reading several pages at once.
    app.add_config_value("_cardproof_jobs", max(1, core_count() // max(1, app.parallel)), "", types=int)
    app.add_config_value("cardproof_search_site", False, "env", types=bool)
    for sheet in ("cardproof.css", "cardproof-site.css"):
        app.add_css_file(sheet)
    for script in ("cardproof.js", "cardproof-table.js"):
        app.add_js_file(script, loading_method="defer")
    app.connect("config-inited", _add_static_files)
    app.connect("env-get-outdated", domain.outdated_pages)
    app.connect("env-updated", domain.pages_with_catalogues)
    app.connect("missing-reference", domain.leave_optional_link)
    app.connect("doctree-read", search.note_sections)
    app.connect("html-page-context", search.equip_search_page)
    return {
        "version": version("cardproof"),
        "env_version": 2,
        "parallel_read_safe": True,
        "parallel_write_safe": True,
    }


def _add_static_files(_app: Sphinx, config: Config) -> None:
    # First, so that a project's own file of the same name wins.
    config.html_static_path = [str(Path(__file__).parent / "static"), *config.html_static_path]
