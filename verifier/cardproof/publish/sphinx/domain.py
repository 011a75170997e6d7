"""The `cards` domain: what each page holds, and links to it."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import Any, ClassVar

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.domains import Domain, ObjType
from sphinx.environment import BuildEnvironment
from sphinx.roles import XRefRole
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.nodes import make_refnode

from cardproof.publish.content.rulebook import Words
from cardproof.publish.freshness import Reference, fingerprint
from cardproof.publish.render import elements as e
from cardproof.publish.sphinx.passages import Passage
from cardproof.syntax.diagnostics import printable

_KINDS = ("game", "rule", "claim")
# Sphinx's search would list these by their names in the program. Their passages are found instead.
_NOT_SEARCHED = -1


@dataclass(frozen=True)
class Target:
    anchor: str
    title: str


@dataclass(frozen=True)
class Listing:
    """A rulebook's entry in the catalogue."""

    name: str
    title: str
    base: tuple[str, str] | None
    players: str
    summary: Words


@dataclass
class Page:
    targets: dict[tuple[str, str], Target] = field(default_factory=dict)
    listings: list[Listing] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    # What it was made from: the rules, whether their evidence too, and the fingerprint of that.
    sources: list[tuple[tuple[Reference, ...], bool, str | None]] = field(default_factory=list)
    has_catalogue: bool = False


class CardsDomain(Domain):
    name = e.DOMAIN
    label = "Cards"
    object_types: ClassVar = {kind: ObjType(kind, kind) for kind in _KINDS}
    roles: ClassVar = {kind: XRefRole(warn_dangling=True, innernodeclass=nodes.inline) for kind in _KINDS}
    dangling_warnings: ClassVar = {kind: f"no rulebook here has the {kind} %(target)s" for kind in _KINDS}
    initial_data: ClassVar = {"pages": {}}

    def clear_doc(self, docname: str) -> None:
        pages(self.env).pop(docname, None)

    def merge_domaindata(self, docnames: Set[str], otherdata: dict[str, Any]) -> None:
        pages(self.env).update((name, page) for name, page in otherdata["pages"].items() if name in docnames)

    def get_objects(self) -> Iterator[tuple[str, str, str, str, str, int]]:
        for docname, page in sorted(pages(self.env).items()):
            for (kind, name), target in page.targets.items():
                # A game is named after its file, whose name need not be UTF-8.
                shown = printable(name)
                yield shown, shown, kind, docname, target.anchor, _NOT_SEARCHED

    def resolve_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        typ: str,
        target: str,
        node: pending_xref,
        contnode: nodes.Element,
    ) -> nodes.reference | None:
        holders = [docname for docname, page in sorted(pages(env).items()) if (typ, target) in page.targets]
        if not holders:
            return None
        docname = fromdocname if fromdocname in holders else holders[0]
        found = pages(env)[docname].targets[typ, target]
        text = contnode if node.get("refexplicit") else e.word("", found.title)
        return make_refnode(builder, fromdocname, docname, found.anchor, text)

    def resolve_any_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        target: str,
        node: pending_xref,
        contnode: nodes.Element,
    ) -> list[tuple[str, nodes.reference]]:
        found = {
            kind: self.resolve_xref(env, fromdocname, builder, kind, target, node, contnode)
            for kind in _KINDS
        }
        return [(f"{self.name}:{kind}", link) for kind, link in found.items() if link]


def pages(env: BuildEnvironment) -> dict[str, Page]:
    found: dict[str, Page] = env.domaindata[e.DOMAIN]["pages"]
    return found


def outdated_pages(
    _app: Sphinx, env: BuildEnvironment, _new: set[str], _changed: set[str], gone: set[str]
) -> list[str]:
    """A page that could not be made is always tried again, so that its warning is not lost."""
    return [
        docname
        for docname, page in pages(env).items()
        if docname not in gone
        and any(old is None or old != fingerprint(rules, evidence) for rules, evidence, old in page.sources)
    ]


def pages_with_catalogues(_app: Sphinx, env: BuildEnvironment) -> list[str]:
    return [docname for docname, page in pages(env).items() if page.has_catalogue]


def leave_optional_link(
    _app: Sphinx, _env: BuildEnvironment, node: pending_xref, text: nodes.Element
) -> nodes.Element | None:
    """A variant may be published without its game, even in a nitpicky build."""
    return text if node.get("is_optional") else None


class Catalogue(nodes.General, nodes.Element):
    """Stands in for the list of rulebooks until every page has been read."""


class FillCatalogues(SphinxPostTransform):
    # Before cross-references are resolved.
    default_priority = 5

    def run(self, **_options: object) -> None:
        for placeholder in list(self.document.findall(Catalogue)):
            listed = {item.name: item for page in pages(self.env).values() for item in page.listings}
            in_order = sorted(listed.values(), key=lambda item: item.title.casefold())
            tops = [item for item in in_order if not (item.base and item.base[0] in listed)]
            placeholder.replace_self(e.box("catalogue", *(_entry(item, in_order) for item in tops)))


def _entry(game: Listing, everything: list[Listing]) -> e.Box:
    variants = [
        e.link_to_game(item.name, item.title.removeprefix(f"{game.title} with "))
        for item in everything
        if item.base and item.base[0] == game.name
    ]
    return e.box(
        "entry",
        e.line(
            "",
            e.word("title", e.link_to_game(game.name, game.title), tag="strong"),
            " ",
            e.word("aside", game.players),
        ),
        *e.paragraphs(game.summary[:1]),
        e.line("caption", "Variants: ", *e.listed(variants)) if variants else None,
    )
