"""Document nodes for rulebooks. Text enters a page only as a text node, and is never read as markup."""

from collections.abc import Iterable, Sequence

from docutils import nodes
from sphinx import addnodes
from sphinx.writers.html5 import HTML5Translator

from cardproof.publish.content.rulebook import (
    Aside,
    Beat,
    Face,
    Formal,
    Holding,
    Paragraph,
    Run,
    Varying,
    Words,
)
from cardproof.publish.render import marks
from cardproof.syntax.diagnostics import printable

DOMAIN = "cards"

Content = nodes.Node | Run | Face | Formal | None


# Each names its own HTML tag. Other builders treat it as the node it derives from.
class Box(nodes.container):
    pass


class Line(nodes.paragraph):
    pass


class Word(nodes.inline):
    pass


def open_tag(writer: HTML5Translator, node: nodes.Element) -> None:
    writer.body.append(writer.starttag(node, node["tag"], "", **node["html"]))


def close_tag(writer: HTML5Translator, node: nodes.Element) -> None:
    writer.body.append(f"</{node['tag']}>")


def _nodes(content: Iterable[Content]) -> list[nodes.Node]:
    found: list[nodes.Node] = []
    for item in content:
        if isinstance(item, Face):
            found.append(card(item, "inline"))
        elif isinstance(item, Varying):
            found.append(word("varying", item.text, **marks.cases(item.texts)))
        elif isinstance(item, Aside):
            found.append(word("aside condition", f" ({item.text})"))
        elif isinstance(item, Formal):
            found.append(code(item.text))
        elif isinstance(item, str):
            found.append(nodes.Text(printable(item)))
        elif item is not None:
            found.append(item)
    return found


def _classes(styles: str) -> list[str]:
    return [f"cp-{style}" for style in styles.split()]


def box(styles: str, *content: nodes.Node | None, tag: str = "div", **html: str) -> Box:
    return Box("", *_nodes(content), classes=_classes(styles), tag=tag, html=html)


def line(styles: str, *content: Content, tag: str = "p", **html: str) -> Line:
    return Line("", "", *_nodes(content), classes=_classes(styles), tag=tag, html=html)


def word(styles: str, *content: Content, tag: str = "span", **html: str) -> Word:
    return Word("", "", *_nodes(content), classes=_classes(styles), tag=tag, html=html)


def code(text: str) -> nodes.literal:
    return nodes.literal("", printable(text))


def listed(items: Iterable[Content], separator: str = ", ") -> list[Content]:
    return [part for item in items for part in (separator, item)][1:]


def paragraphs(words: Words, styles: str = "", lead: Sequence[Content] = ()) -> list[Line]:
    """`lead` runs into the first paragraph."""
    nothing: Paragraph = ()
    first, *rest = words or (nothing,)
    return [line(styles, *parts) for parts in ((*lead, *first), *rest) if parts]


def section(anchor: str, title: str, *content: nodes.Node | None) -> nodes.section:
    return nodes.section("", nodes.title("", printable(title)), *_nodes(content), ids=[anchor])


def link(anchor: str, *content: Content) -> nodes.reference:
    return nodes.reference("", "", *_nodes(content), refid=anchor)


def link_to_game(name: str, title: str) -> addnodes.pending_xref:
    """Plain text if the site has no rulebook of that game."""
    target = {"refdomain": DOMAIN, "reftype": "game", "reftarget": name, "refexplicit": True}
    return addnodes.pending_xref("", word("", title), is_optional=True, **target)


def formal_text(text: str, is_open: bool) -> Box:
    text = printable(text.expandtabs(4))
    block = nodes.literal_block(text, text, language=DOMAIN, force=True, classes=["no-search"])
    handle = line("handle", "Formal text", tag="summary", title="Formal text")
    handle["classes"].append("no-search")
    return box("formal", handle, block, tag="details", **({"open": ""} if is_open else {}))


def card(face: Face, size: str = "") -> Word:
    red = "red" if face.suit in ("♥", "♦") else ""
    long = "long" if max(len(face.rank), len(face.suit)) > 2 else ""
    corners = [word(part, text) for part, text in (("rank", face.rank), ("suit", face.suit)) if text]
    label = {"role": "img", "aria-label": printable(face.name), "title": printable(face.name)}
    return word(f"card {size} {red} {long}", *corners, **label)


def cards(faces: Iterable[Face]) -> Line:
    return line("cards", *listed(map(card, faces), " "))


def beat(told: Beat, **html: str) -> Line:
    return line(f"beat {told.kind}", *told.parts, tag="li", **html)


def holding(held: Holding) -> Box:
    order = word("aside", " (top first)") if held.ordered and len(held.cards) > 1 else None
    return box("holding", line("label", held.label, order), cards(held.cards))
