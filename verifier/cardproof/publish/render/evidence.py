"""The sections of a rulebook that rest on games played and on proofs."""

from collections.abc import Callable, Iterator, Sequence

from docutils import nodes

from cardproof.prove.results import NOT_CHECKED
from cardproof.publish.content import wording
from cardproof.publish.content.rulebook import Finding, Guarantee, Rule, Rulebook, Statistics, Story
from cardproof.publish.render import drawings, story
from cardproof.publish.render import elements as e
from cardproof.publish.render.rules import RuleSections

# Given a file's name, its content and the words of the link, returns a link that downloads it.
Download = Callable[[str, str | bytes, str], nodes.Node]

_GROUPS = {
    "proved": ("True", "Proved, not just tried: no deal and no way of playing is an exception."),
    "refuted": ("Not true", "Each of these may sound right, and is wrong."),
    "unknown": ("Not settled", "These were tried, and neither proved nor refuted."),
    NOT_CHECKED: ("Not checked", "The verifier has not been run on these, so none of them is guaranteed."),
}
_ABOUT_ODDS = "Counted over every deal of a well-shuffled pack, and the same however anybody plays."
_EXPECTATIONS = {
    "true": "The author of the rules expects this to hold.",
    "false": "The author of the rules expects this to be wrong.",
    "open": "The author of the rules lists this as an open question.",
}
_STANDINGS = {
    "holds": "Still hold",
    "broken": "No longer hold",
    "restated": "Restated for this variant",
    "undecided": "Not settled here",
}


def statistics(page: RuleSections, found: Statistics | None) -> nodes.section | None:
    if found is None:
        return None
    charts = [
        e.box(
            "figure",
            e.line("label", chart.title),
            (drawings.histogram if chart.is_histogram else drawings.share_bars)(chart.title, chart.bars),
            e.line("caption", chart.caption),
        )
        for chart in found.charts
    ]
    return page.section("How it plays", e.line("", found.summary), e.box("charts", *charts))


def tally(guarantees: Sequence[Guarantee]) -> str:
    """Such as `7 proved, 2 refuted`."""
    verdicts = [guarantee.verdict for guarantee in guarantees]
    return ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in _GROUPS if verdict in verdicts)


def guarantees(page: RuleSections, book: Rulebook, download: Download) -> nodes.section:
    found, groups = book.guarantees, []
    odds = [g for g in found if g.is_chance and g.verdict == "proved"]
    for verdict, (title, intro) in _GROUPS.items():
        if members := [
            _guarantee(page, g, download) for g in found if g.verdict == verdict and g not in odds
        ]:
            groups.append(page.section(title, e.line("", intro), *members))
        if verdict == "proved" and odds:
            members = [_guarantee(page, g, download) for g in odds]
            groups.append(page.section("The odds", e.line("", _ABOUT_ODDS), *members))
    intro = (
        "These statements are about the very rules printed above, with the default options unless others are "
        "named. A certificate is a proof that any SMT-LIB solver can check again, once it is unpacked "
        "with xz or 7-Zip."
    )
    return page.section(
        "What is guaranteed", e.line("", intro), _standings(page, found, book.withdrawn), *groups
    )


def _standings(page: RuleSections, found: Sequence[Guarantee], withdrawn: Sequence[Rule]) -> e.Box | None:
    if not page.rules.base:
        return None
    rows = {
        title: [g.rule for g in found if g.standing == standing] for standing, title in _STANDINGS.items()
    }
    rows["Withdrawn"] = list(withdrawn)
    lines = [
        e.line("", e.word("title", f"{title}:", tag="strong"), " ", *e.listed(map(page.link, rules)), ".")
        for title, rules in rows.items()
        if rules
    ]
    return e.box("standings", e.line("label", "The guarantees of ", e.link_to_game(*page.rules.base)), *lines)


def _guarantee(page: RuleSections, guarantee: Guarantee, download: Download) -> e.Box:
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in guarantee.findings:
        groups.setdefault((finding.verdict, finding.setting, finding.reason), []).append(finding)
    stem = f"{page.rules.name}-{guarantee.rule.name}"
    verdicts = [e.line("finding", *_findings(group, stem, download)) for group in groups.values()]
    notes = [e.line("note", wording.capitalised(note)) for note in guarantee.notes]
    # Under this heading a statement reads as true unless it is marked otherwise.
    if (guarantee.verdict == "refuted") == (guarantee.expected == "true"):
        notes.append(e.line("note", _EXPECTATIONS[guarantee.expected]))
    game = _story(guarantee.story, guarantee.verdict) if guarantee.story else None
    return e.box(f"claim {_style(guarantee.verdict)}", page.box(guarantee.rule), *verdicts, *notes, game)


def _style(verdict: str) -> str:
    return verdict.replace(" ", "-")


def _findings(group: Sequence[Finding], stem: str, download: Download) -> Iterator[e.Content]:
    """Findings that differ only in the number of players."""
    first = group[0]
    yield e.word(f"verdict {_style(first.verdict)}", first.verdict)
    yield f" for {wording.players(finding.players for finding in group)}"
    yield from (" with ", e.code(first.setting)) if first.setting else ()
    yield "."
    yield _figures("figure", {finding.players: finding.value for finding in group})
    yield _figures("chance", {finding.players: finding.odds for finding in group})
    yield f" {first.reason}" if first.reason else None
    for title, suffix, texts in (
        ("Certificate", "smt2.xz", {finding.players: finding.certificate for finding in group}),
        ("Saved game", "json", {finding.players: finding.saved_game for finding in group}),
    ):
        files = {players: text for players, text in texts.items() if text}
        links = [
            download(
                f"{stem} {first.setting} {players}.{suffix}", text, title if len(group) == 1 else str(players)
            )
            for players, text in files.items()
        ]
        if links:
            around = ("", "") if len(group) == 1 else (f"{title}s for ", " players.")
            yield from (" ", e.word("downloads", around[0], *e.listed(links), around[1]))


def _figures(noun: str, by_players: dict[int, str]) -> str | None:
    values: dict[str, list[int]] = {}
    for players, value in by_players.items():
        values.setdefault(value, []).append(players)
    is_uniform = len(values) == 1
    values.pop("", None)
    if not values:
        return None
    return f" The {noun} is {next(iter(values)) if is_uniform else wording.by_table(values)}."


def _story(told: Story, verdict: str) -> e.Box:
    kind = "the counterexample" if verdict == "refuted" else "a game that shows it"
    return story.story(told, f"Step through {kind} ({told.when})")
