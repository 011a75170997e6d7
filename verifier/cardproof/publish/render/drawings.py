"""Pictures as inline SVG. They take their colours from the style sheet."""

import textwrap
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from docutils import nodes

from cardproof.publish.content.rulebook import Bar, Flow, Place
from cardproof.syntax.diagnostics import printable

_COLUMN, _HEAD, _LINE, _LETTER = 84, 74, 14, 6.4
_BOLD_LETTER = 8
# The width of a column of text on a phone.
_PHONE = 340


def _add(parent: Element, tag: str, style: str, text: str = "", **attributes: float | str) -> Element:
    written = {k: f"{v:g}" if isinstance(v, float) else str(v) for k, v in attributes.items()}
    element = SubElement(parent, tag, {"class": " ".join(f"cp-{s}" for s in style.split()), **written})
    element.text = printable(text)
    return element


def _picture(style: str, label: str) -> Element:
    return Element(
        "svg",
        {"class": " ".join(f"cp-{s}" for s in style.split()), "role": "img", "aria-label": printable(label)},
    )


def _finished(svg: Element, width: float, height: float) -> nodes.raw:
    svg.attrib.update(viewBox=f"0 0 {width:g} {height:g}", style=f"--width: {width:g}px")
    return nodes.raw("", tostring(svg, encoding="unicode"), format="html", classes=["no-search"])


def flow_picture(places: Sequence[Place], flows: Sequence[Flow]) -> nodes.raw:
    """A column for each zone, and from the top down an arrow for each way that cards go.

    One that would be too small to read on a phone is drawn a second time, with narrower columns.
    """
    by_name = {place.rule.name: place for place in places}
    zones = {name: by_name[name] for flow in flows for name in (flow.source, flow.target)}
    pictures = [_flows(zones, flows, _COLUMN)]
    if _COLUMN * len(zones) > _PHONE:
        pictures.append(_flows(zones, flows, _PHONE / len(zones)))
    return nodes.raw("", "".join(p.astext() for p in pictures), format="html", classes=["no-search"])


def _flows(by_name: Mapping[str, Place], flows: Sequence[Flow], column: float) -> nodes.raw:
    is_narrow = column < _COLUMN
    columns = {name: column * (index + 0.5) for index, name in enumerate(by_name)}
    width = column * len(columns)
    told = (
        f"{', '.join(f.steps)}: {by_name[f.source].rule.title} to {by_name[f.target].rule.title}"
        for f in flows
    )
    svg = _picture("flow narrow" if is_narrow else "flow", "; ".join(told))
    lanes = _add(svg, "g", "lanes")
    heads = _upright_heads if is_narrow else _heads
    top = y = heads(svg, {x: by_name[name] for name, x in columns.items()})
    for flow in flows:
        start, end = columns[flow.source], columns[flow.target]
        label = textwrap.wrap(", ".join(flow.steps), int(min(width, abs(end - start) + _COLUMN) / _LETTER))
        half = max(map(len, label), default=0) * _LETTER / 2
        for text in label:
            y += _LINE
            _add(svg, "text", "step", text, x=min(max((start + end) / 2, half), width - half), y=y)
        y += 8
        y += _arrow(svg, start, end, y) + 10
    for x in columns.values():
        _add(lanes, "line", "lane", x1=x, x2=x, y1=top, y2=y)
    return _finished(svg, width, y)


def _heads(svg: Element, places: Mapping[float, Place]) -> float:
    """An icon and a title over each column. Returns their height."""
    titles = {x: textwrap.wrap(place.rule.title, 11) for x, place in places.items()}
    for x, place in places.items():
        _zone_icon(svg, place, x)
        for row, text in enumerate(titles[x]):
            _add(svg, "text", "zone", text, x=x, y=_HEAD - 8 + row * _LINE)
    return _HEAD + _LINE * (max(map(len, titles.values())) - 1)


def _upright_heads(svg: Element, places: Mapping[float, Place]) -> float:
    """Titles that run up the page, and no icons. Returns their height."""
    height = _BOLD_LETTER * max(len(place.rule.title) for place in places.values())
    for x, place in places.items():
        _add(
            svg, "text", "upright", place.rule.title, transform=f"translate({x + 4:g} {height:g}) rotate(-90)"
        )
    return height + 6


def _arrow(svg: Element, start: float, end: float, y: float) -> int:
    """Returns its height: one that comes back to its own zone is a hook."""
    drop, way = (12, -1) if start == end else (0, 1 if end > start else -1)
    path = f"M{start:g} {y:g}" + (f"h24v{drop}h-18" if drop else f"H{end - 6 * way:g}")
    _add(svg, "path", "arrow", d=path)
    _add(svg, "circle", "tip", cx=start, cy=y, r=3)
    _add(svg, "path", "tip", d=f"M{end:g} {y + drop:g}l{-9 * way} -4.5v9z")
    return drop


def _zone_icon(svg: Element, place: Place, x: float) -> None:
    """Cards held in a fan, face up, or face down."""
    is_fan = place.sight == "private" or (place.sight == "rule" and place.per_player)
    for layer in (-1, 0, 1):
        shift = f"rotate({18 * layer} {x:g} 56)" if is_fan else f"translate({-2 * layer} {-2 * layer})"
        style = "back" if place.sight == "hidden" else "front"
        _add(svg, "rect", style, x=x - 14, y=8, width=28, height=38, rx=4, transform=shift)
    if place.sight == "public":
        _add(svg, "text", "pip", "♥", x=x - 2, y=31)


def histogram(label: str, bars: Sequence[Bar]) -> nodes.raw:
    width, left, floor = 360, 36, 126
    svg = _picture("histogram", f"{label}. " + ", ".join(f"{bar.label}: {bar.share:.1%}" for bar in bars))
    tallest, pitch = max(bar.share for bar in bars), (width - left - 8) / len(bars)
    for share in (0, tallest / 2, tallest):
        y = floor - (floor - 8) * share / tallest
        _add(svg, "line", "lane", x1=left, x2=width, y1=y, y2=y)
        _add(svg, "text", "scale", f"{share:.0%}", x=left - 5, y=y + 4)
    ticks = [bar.label.partition(" to ")[0] for bar in bars]
    every = int((max(map(len, ticks)) + 1) * _LETTER / pitch) + 1
    # A bar for a range has its first value at its left edge.
    indent = 0 if any(tick != bar.label for tick, bar in zip(ticks, bars, strict=True)) else pitch / 2
    for index, bar in enumerate(bars):
        x, height = left + pitch * index, (floor - 8) * bar.share / tallest
        column = _add(
            svg, "rect", "column", x=x + 1, y=floor - height, width=max(pitch - 2, 1.0), height=height
        )
        _add(column, "title", "", f"{bar.label}: {bar.share:.1%}")
        if index % every == 0:
            _add(svg, "text", "tick", ticks[index], x=x + indent, y=floor + 15)
    return _finished(svg, width, floor + 20)


def share_bars(label: str, bars: Sequence[Bar]) -> nodes.raw:
    width, left, right, pitch = 360, 62, 52, 24
    svg = _picture("shares", f"{label}. " + ", ".join(f"{bar.label}: {bar.share:.1%}" for bar in bars))
    scale = (width - left - right) / (
        max(bar.interval[1] if bar.interval else bar.share for bar in bars) or 1
    )
    for index, bar in enumerate(bars):
        y, (low, high) = pitch * index + 12, bar.interval or (bar.share, bar.share)
        _add(svg, "text", "scale", bar.label, x=left - 8, y=y + 4)
        _add(svg, "rect", "column", x=left, y=y - 8, width=bar.share * scale, height=16)
        whisker = f"M{left + low * scale:g} {y - 4}v8v-4H{left + high * scale:g}v-4v8"
        _add(svg, "path", "whisker", d=whisker)
        _add(svg, "text", "share", f"{bar.share:.1%}", x=left + high * scale + 6, y=y + 4)
    return _finished(svg, width, pitch * len(bars))
