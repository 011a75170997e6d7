"""The directives: a whole rulebook, one rule, and the list of rulebooks."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx import addnodes
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

from cardproof.check.ruleset import Ruleset
from cardproof.publish.content import wording
from cardproof.publish.content.compose import Composer
from cardproof.publish.content.library import rulebook
from cardproof.publish.content.rulebook import Omission, Rules
from cardproof.publish.freshness import Reference, fingerprint_of, load_named
from cardproof.publish.render.book import rulebook_section
from cardproof.publish.render.front import introduction
from cardproof.publish.render.page import rule_box
from cardproof.publish.sphinx import passages
from cardproof.publish.sphinx.domain import Catalogue, Listing, Page, Target, pages
from cardproof.syntax.diagnostics import CardproofError, Code, did_you_mean, error, printable
from cardproof.syntax.files import write_atomically

_logger = logging.getLogger(__name__)


class _Directive(SphinxDirective):
    @property
    def page(self) -> Page:
        return pages(self.env).setdefault(self.env.docname, Page())


class GamesDirective(_Directive):
    option_spec: ClassVar = {"about": directives.flag}

    def run(self) -> list[nodes.Node]:
        self.page.has_catalogue = True
        return [introduction(), Catalogue()] if "about" in self.options else [Catalogue()]


class _RulesDirective(_Directive, ABC):
    required_arguments = 1
    final_argument_whitespace = True
    shows_evidence: ClassVar[bool]

    @abstractmethod
    def game(self) -> str: ...

    @abstractmethod
    def show(self, ruleset: Ruleset) -> list[nodes.Node]: ...

    def run(self) -> list[nodes.Node]:
        references, made_from = self._references(), None
        try:
            ruleset = load_named(references)
            # Taken first, so that evidence that arrives meanwhile outdates the page; but not its own.
            state = fingerprint_of(ruleset, self.shows_evidence)
            for file in ruleset.files:
                self.env.note_dependency(file.source.name)
            shown = self.show(ruleset)
            made_from = (
                fingerprint_of(ruleset, self.shows_evidence) if self.config.cardproof_verify else state
            )
        except CardproofError as problem:
            _logger.error("%s", problem, location=self.get_location())
            shown = []
        self.page.sources.append((references, self.shows_evidence, made_from))
        return shown

    def _references(self) -> tuple[Reference, ...]:
        if paths := self.config._cardproof_files.get(self.game()):
            return tuple((path, path) for path in paths)
        names = [self.game(), *filter(None, map(str.strip, self.options.get("with", "").split(",")))]
        return tuple((name, self.env.relfn2path(name)[1]) for name in names)


def _warn(omissions: Iterable[Omission]) -> None:
    for omission in omissions:
        place = printable(f"{omission.at.source.name}:{omission.at.line}")
        _logger.warning(
            "%s", printable(omission.message), location=place, type="cardproof", subtype=omission.kind
        )


class RuleDirective(_RulesDirective):
    option_spec: ClassVar = {"game": directives.unchanged_required, "with": directives.unchanged_required}
    shows_evidence = False

    def game(self) -> str:
        if "game" not in self.options:
            raise self.error("say which game the rule is from, with the option :game:")
        return str(self.options["game"])

    def show(self, ruleset: Ruleset) -> list[nodes.Node]:
        rules, name = Composer(ruleset).rules, self.arguments[0]
        found = [rule for rule in rules.every_rule if rule.name == name]
        if not found:
            hint = did_you_mean(name, (rule.name for rule in rules.every_rule))
            raise error(Code.UNKNOWN_NAME, f"the rulebook of {rules.title} has no rule `{name}`", hint=hint)
        _warn(omission for omission in rules.omissions if omission.name == name)
        return [rule_box(rule) for rule in found]


class RulebookDirective(_RulesDirective):
    option_spec: ClassVar = {"with": directives.unchanged_required}
    shows_evidence = True

    def game(self) -> str:
        return self.arguments[0]

    def show(self, ruleset: Ruleset) -> list[nodes.Node]:
        book = rulebook(ruleset, self.config._cardproof_jobs, self.config.cardproof_verify)
        _warn(book.omissions)
        prefix = wording.slug(ruleset.name) or "game"
        prefix += f"--{len(self.page.listings) + 1}" if ("game", ruleset.name) in self.page.targets else ""
        section = rulebook_section(book, prefix, self._download)
        section.insert(1, self._register(book.rules, prefix))
        return [section]

    def _register(self, rules: Rules, prefix: str) -> addnodes.index:
        """Makes the game, its rules and its claims known to links, search, the catalogue and the index."""
        page = self.page
        players = wording.table_sizes(rules.table_sizes)
        page.listings.append(
            Listing(rules.name, rules.title, rules.base, players, rules.novelty or rules.aim)
        )
        page.targets.setdefault(("game", rules.name), Target(prefix, rules.title))
        page.passages += passages.of_rulebook(rules, prefix)
        entries: list[tuple[tuple[str, ...], str]] = [((rules.title,), prefix)]
        for rule in (*rules.every_rule, *rules.claims):
            anchor, is_own = f"{prefix}-{rule.anchor}", bool(rule.change or not rules.base)
            key = "claim" if rule.kind == "claim" else "rule", f"{rules.name}.{rule.name}"
            page.targets.setdefault(key, Target(anchor, rule.title))
            if is_own and rule.kind not in ("pack", "players") and rule.name != "main":
                entries.append(((rule.title, rules.title), anchor))
        # A semicolon parts the levels of an index entry.
        terms = {
            "; ".join(printable(t).replace(";", ",").strip() or "?" for t in term): at for term, at in entries
        }
        return addnodes.index(entries=[("single", term, anchor, "", None) for term, anchor in terms.items()])

    def _download(self, name: str, content: str | bytes, words: str) -> nodes.Node:
        """Sphinx copies the file from beside its doctrees."""
        suffix = "smt2.xz" if name.endswith(".smt2.xz") else name.rpartition(".")[2]
        stem = name.removesuffix(f".{suffix}")
        path = Path(
            self.env.doctreedir, "cardproof", self.env.docname, f"{wording.slug(stem)[-120:]}.{suffix}"
        )
        write_atomically(path, content)
        target = "/" + Path(os.path.relpath(path, self.env.srcdir)).as_posix()
        return addnodes.download_reference("", "", nodes.Text(words), reftarget=target, refexplicit=True)
