"""The sections of a rulebook that rest on games played and on proofs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from docutils import nodes

from cardproof.prove.results import NOT_CHECKED
from cardproof.publish.content import wording
from cardproof.publish.content.guarantees import VERDICTS
from cardproof.publish.content.rulebook import Finding, Guarantee, Rule, Rulebook, Statistics
from cardproof.publish.content.tables import ALWAYS, When, either, exactly
from cardproof.publish.render import drawings, marks, story
from cardproof.publish.render import elements as e
from cardproof.publish.render.leaks import two_games
from cardproof.publish.render.page import Page
from cardproof.wording import english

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
_MEANINGS = {
    _STANDINGS["restated"]: "“Restated”: the statement or its numbers differ here, and its verdict is below.",
    "Withdrawn": "“Withdrawn”: the variant has dropped the claim, so it is unchecked and may be false.",
}
_ABOUT_CLAIMS = (
    "These statements are about the very rules printed above, with the default options unless others are "
    "named."
)
_OPENED_BY = {
    "Certificate": "Unpack it with xz or 7-Zip, and give it to an SMT-LIB solver such as Z3 or cvc5.",
    "Saved game": "The command “cardproof replay” shows it, in the folder that has the rules.",
}


def statistics(page: Page, found: Sequence[Statistics]) -> nodes.section:
    seating = e.line("caption", page.rules.seating) if max(page.rules.table_sizes) > 1 else None
    return page.section("How it plays", *map(_table_played, found), seating)


def _table_played(found: Statistics) -> e.Box:
    charts = [
        e.box(
            "figure",
            e.line("label", chart.title),
            (drawings.histogram if chart.is_histogram else drawings.share_bars)(chart.title, chart.bars),
            e.line("caption", chart.caption),
        )
        for chart in found.charts
    ]
    return e.box(
        "statistics" if found.is_usual else "statistics other-table",
        e.line("conclusion", found.conclusion) if found.conclusion else None,
        e.line("", found.summary),
        e.box("charts", *charts),
        **marks.only(found.when),
    )


def tally(guarantees: Sequence[Guarantee]) -> str:
    """Such as `7 proved, 2 refuted`."""
    verdicts = [guarantee.verdict for guarantee in guarantees]
    return ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in _GROUPS if verdict in verdicts)


def guarantees(page: Page, book: Rulebook, download: Download) -> nodes.section:
    found, groups = book.guarantees, []
    odds = [g for g in found if g.is_chance and g.verdict == "proved"]
    for verdict, (title, intro) in _GROUPS.items():
        if members := [
            _guarantee(page, g, download) for g in found if g.verdict == verdict and g not in odds
        ]:
            groups.append(page.section(title, e.line("", intro, **marks.group(verdict)), *members))
        if verdict == "proved" and odds:
            members = [_guarantee(page, g, download) for g in odds]
            groups.append(page.section("The odds", e.line("", _ABOUT_ODDS), *members))
    return page.section(
        "What is guaranteed",
        e.line("", _ABOUT_CLAIMS),
        e.line("caption", *_about_downloads(found)),
        _standings(page, found, book.withdrawn),
        *groups,
    )


def _about_downloads(guarantees: Sequence[Guarantee]) -> Iterator[str]:
    findings = [finding for guarantee in guarantees for finding in guarantee.findings]
    if any(finding.certificate for finding in findings):
        yield f"A certificate is a proof that you can have checked again. {_OPENED_BY['Certificate']} "
    if any(finding.saved_game for finding in findings):
        yield f"A saved game has every card and move. {_OPENED_BY['Saved game']}"


def _standings(page: Page, found: Sequence[Guarantee], withdrawn: Sequence[Rule]) -> e.Box | None:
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
    key = " ".join(meaning for title, meaning in _MEANINGS.items() if rows[title])
    label = e.line("label", "The guarantees of ", e.link_to_game(*page.rules.base))
    return e.box("", e.box("standings", label, *lines), e.line("caption", key) if key else None)


def _guarantee(page: Page, guarantee: Guarantee, download: Download) -> e.Box:
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in guarantee.findings:
        groups.setdefault((finding.verdict, finding.setting, finding.reason), []).append(finding)
    stem = f"{page.rules.name}-{guarantee.rule.name}"
    verdicts = [
        e.line("finding", *_findings(group, stem, download), **marks.only(either(f.when for f in group)))
        for group in sorted(groups.values(), key=lambda group: VERDICTS.index(group[0].verdict))
    ]
    notes = [e.line("note", english.capitalised(note)) for note in guarantee.notes]
    # Under this heading a statement reads as true unless it is marked otherwise.
    if (guarantee.verdict == "refuted") == (guarantee.expected == "true"):
        notes.append(e.line("note expectation", _EXPECTATIONS[guarantee.expected]))
    tried = marks.verdicts((f.when, f.verdict) for f in guarantee.findings)
    return e.box(
        f"claim {_style(guarantee.verdict)}",
        page.box(replace(guarantee.rule, when=ALWAYS)),
        _where_it_holds(guarantee.findings),
        *verdicts,
        *notes,
        _story(guarantee),
        two_games(guarantee.leak, **marks.only(guarantee.told_at)) if guarantee.leak else None,
        **tried,
        **marks.only(guarantee.rule.when),
    )


def _where_it_holds(findings: Sequence[Finding]) -> e.Line | None:
    """For a claim that is wrong at some tables only."""
    wrong, right = ([f for f in findings if f.verdict == verdict] for verdict in ("refuted", "proved"))
    return (
        e.line("conclusion", f"Not true for {_tables(wrong)}; but true for {_tables(right)}.")
        if wrong and right
        else None
    )


def _tables(findings: Sequence[Finding]) -> str:
    sizes: dict[str, list[int]] = {}
    for finding in findings:
        sizes.setdefault(finding.setting, []).append(finding.players)
    return ", and for ".join(
        wording.players(each) + (f" where {s}" if s else "") for s, each in sizes.items()
    )


def _style(verdict: str) -> str:
    return verdict.replace(" ", "-")


def _findings(group: Sequence[Finding], stem: str, download: Download) -> Iterator[e.Content]:
    """Findings that differ only in the number of players."""
    first = group[0]
    yield e.word(f"verdict {_style(first.verdict)}", first.verdict)
    each = tuple((_among(group, [finding]), _outcome([finding])) for finding in group)
    yield e.word("", _outcome(group), **marks.cases(each if len(group) > 1 else ()))
    yield f" {first.reason}" if first.reason else None
    for title, suffix, contents in (
        ("Certificate", "smt2.xz", [finding.certificate for finding in group]),
        ("Saved game", "json", [finding.saved_game for finding in group]),
    ):
        files = [(finding, content) for finding, content in zip(group, contents, strict=True) if content]
        links: list[e.Word] = []
        for finding, content in files:
            words = title if len(group) == 1 else str(finding.players)
            link = download(f"{stem} {first.setting} {finding.players}.{suffix}", content, words)
            comma = e.word("separator", ", ") if links else None
            links.append(e.word("", comma, link, **marks.only(_among(group, [finding]))))
        if links:
            before, after = ("", "") if len(group) == 1 else (f"{title}s for ", " players.")
            only = marks.only(_among(group, [finding for finding, _ in files]))
            yield from (" ", e.word("downloads", before, *links, after, title=_OPENED_BY[title], **only))


def _among(group: Sequence[Finding], some: Sequence[Finding]) -> When:
    """Within a line that is only for the group, what tells some of its findings from the rest."""
    if len(some) == len(group):
        return ALWAYS
    return either(exactly({"players": str(finding.players)}) for finding in some)


def _outcome(group: Sequence[Finding]) -> str:
    figures = (
        _figures("figure", {finding.players: finding.value for finding in group}),
        _figures("chance", {finding.players: finding.odds for finding in group}),
    )
    return f" for {_tables(group)}.{''.join(filter(None, figures))}"


def _figures(noun: str, by_players: dict[int, str]) -> str | None:
    values: dict[str, list[int]] = {}
    for players, value in by_players.items():
        values.setdefault(value, []).append(players)
    is_uniform = len(values) == 1
    values.pop("", None)
    if not values:
        return None
    return f" The {noun} is {next(iter(values)) if is_uniform else wording.by_table(values)}."


def _story(guarantee: Guarantee) -> e.Box | None:
    if not (told := guarantee.story):
        return None
    kind = "the counterexample" if guarantee.verdict == "refuted" else "a game that shows it"
    return story.story(told, f"Step through {kind} ({told.when})", **marks.only(guarantee.told_at))
