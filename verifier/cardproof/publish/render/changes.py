"""What a variant changes: rules, claims and tips, each apart."""

from collections.abc import Iterator, Sequence

from docutils import nodes

from cardproof.publish.content.rulebook import Guarantee, Rule, Rulebook
from cardproof.publish.render import elements as e
from cardproof.publish.render.page import Page, change_tag

_MEANINGS = {
    "new": "is not in {game}",
    "changed": "stands in place of what {game} says, or adds to it",
    "dropped": "is in {game}, and not here",
}
_VERDICTS = {"proved": "Proved.", "refuted": "This is not true here.", "unknown": "This is not settled."}


def changes(page: Page, book: Rulebook) -> nodes.section | None:
    rules = page.rules
    if not rules.base:
        return None
    play = [_change(page, rule) for rule in rules.changes if rule.kind not in ("claim", "advice")]
    claims = [_change(page, rule, _remark(rule, book)) for rule in rules.changes if rule.kind == "claim"]
    tips = [_change(page, rule) for rule in rules.changes if rule.kind == "advice"]
    used = {rule.change for rule in rules.changes}
    key = (
        part
        for change, meaning in _MEANINGS.items()
        if change in used
        for part in (change_tag(change), f" {meaning.format(game=rules.base[1])}. ")
    )
    return page.section(
        "What changes",
        *page.prose.paragraphs(rules.novelty),
        e.line("caption", *key) if used else None,
        _group("Rules", play),
        _group("Claims about the game, which change no play", [*claims, *_broken(page, book.guarantees)]),
        _group("The bot's tips, which are not rules", tips),
        e.line(
            "", "The complete rules follow, with what differs from ", e.link_to_game(*rules.base), " marked."
        ),
    )


def _group(label: str, items: Sequence[nodes.Node]) -> e.Box | None:
    return e.box("changes", e.line("label", label), *items) if items else None


def _broken(page: Page, guarantees: Sequence[Guarantee]) -> Iterator[e.Line]:
    """Those that the variant has left as they were."""
    if broken := [g.rule for g in guarantees if g.standing == "broken" and not g.rule.change]:
        yield e.line("", "No longer true: ", *e.listed(map(page.link, broken)), ".")


def _remark(claim: Rule, book: Rulebook) -> str:
    """A claim's words read as true, unless something says otherwise."""
    if claim.change == "dropped":
        return "No longer guaranteed." if claim in book.withdrawn else "It was no guarantee there either."
    verdict = next(g.verdict for g in book.guarantees if g.rule.name == claim.name)
    return _VERDICTS.get(verdict, "This has not been checked.")


def _change(page: Page, rule: Rule, remark: str = "") -> e.Box:
    said = rule.formerly if rule.change == "dropped" else rule.words
    for option in page.rules.options:
        if option.rule.anchor == rule.anchor and rule.change == "changed":
            said = (*said, (f"The default is now {option.default}.",))
    # The prose of these does not say what they are about.
    is_named = not said or rule.kind in ("option", "zone", "var", "claim")
    lead: list[e.Content] = [change_tag(rule.change), " "]
    lead += [page.link(rule), ". "] if is_named else []
    text = page.prose.paragraphs(said, lead=lead)
    if remark:
        text[-1] += e.word("", " ", e.word("", remark, tag="em"))
    if rule.anchor and not is_named:
        text[-1] += e.word("place", " ", e.link(page.anchor(rule.anchor), "go to it"))
    formal = None if said or rule.anchor else e.formal_text(rule.formal, is_open=True)
    return e.box(f"rule change-{rule.change}", *text, formal)
