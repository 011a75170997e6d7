"""A variant with the lines that are to be added to it. Nothing is written until they have been verified."""

from collections.abc import Callable, Sequence
from pathlib import Path

from cardproof.check.checker import Checker
from cardproof.check.imports import is_bundled
from cardproof.check.loader import assemble
from cardproof.check.merge import keyword_of
from cardproof.check.ruleset import Ruleset
from cardproof.compare.bases import Entry, base_of
from cardproof.compare.restating import claims, examples
from cardproof.compare.restating.changes import Change, Inherited, comment, dropped, dropping
from cardproof.engine.examples import Difference, check_example, play_example
from cardproof.ir.setup import Setup
from cardproof.syntax import tree
from cardproof.syntax.appending import Appending, edited_meanwhile
from cardproof.syntax.diagnostics import CardproofError, Code, Span, error
from cardproof.syntax.stamps import Stamps

# Whether it is proved that no game at that table has a stuck player or a fault.
IsSound = Callable[[Setup], bool]


class Draft:
    """A claim or example is first restated, and dropped if that does not stand. So revising ends."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths, self.file = paths, Appending(paths[-1])
        self.changes: dict[tuple[str, str], Change] = {}
        ruleset = self._assembled()
        _refuse_if_unfit(ruleset)
        self._stamps, self._base = Stamps(ruleset.paths.values()), base_of(ruleset)
        self._name = ruleset.roots[-1].source.name

    @property
    def text(self) -> str:
        if not self.changes:
            return ""
        base = f" in {self._base.title}" if self._base else ""
        heading = comment(f"What these rules change{base}, as found by `cardproof verify --accept`.")
        return "\n".join([heading, *(change.text for change in self.changes.values())])

    def load(self) -> Ruleset:
        ruleset = self._assembled()
        Checker(ruleset).check_all()
        return ruleset

    def write(self) -> None:
        for path in self._stamps.changed():
            if path.resolve() != self.file.path.resolve():
                raise edited_meanwhile(path)
        self.file.append(self.text)

    def drop_culprits(self, problem: CardproofError) -> bool:
        """Drops what the variant inherits and has made meaningless. False if an error lies elsewhere."""
        ruleset = self._assembled()
        known: list[Inherited] = [*ruleset.claims.values(), *ruleset.examples.values()]
        changes = []
        for diagnostic in problem.diagnostics:
            # An error in a bundled file is shown at the line that has brought it on, with its own place next.
            places = [*(at for at, _ in diagnostic.related[:1] if is_bundled(at.source)), diagnostic.span]
            culprit = next((one for at in places for one in known if _lies_in(at, one)), None)
            if self._base is None or culprit is None or diagnostic.code is Code.FILE:
                return False
            is_essential = isinstance(culprit, tree.Claim) and culprit.name.text in claims.ESSENTIAL
            why = f"It has no meaning with these rules: {diagnostic.title.split(': ')[-1]}."
            change = self._withdrawn(culprit, why) if self._is_here(culprit) else dropped(culprit, why)
            if change is None or is_essential:
                return False
            changes.append(change)
        return self._add(changes)

    def revise(self, ruleset: Ruleset, entries: Sequence[Entry], is_sound: IsSound) -> bool:
        """`entries` are the verdicts on the draft as it stands. Returns whether it has changed."""
        by_claim: dict[tree.Claim, list[Entry]] = {claim: [] for claim in ruleset.claims.values()}
        for entry in entries:
            by_claim[entry.claim].append(entry)
        changes: list[Change | None] = []
        for claim, own in by_claim.items():
            if not self._is_here(claim):
                changes.append(claims.restated(own))
            elif not all(entry.result.as_expected for entry in own):
                changes.append(self._withdrawn(claim, "It has changed, and could not be proved as restated."))
        for example, difference in failing_examples(ruleset).items():
            if self._is_here(example):
                changes.append(self._withdrawn(example, "It comes out otherwise with these rules."))
            elif self._has_passed(example) and not _shows_a_fault(ruleset, example, is_sound):
                taken = [change.declares for change in changes if change and change.declares]
                changes.append(examples.restated(ruleset, example, difference, taken))
        return self._add([change for change in changes if change])

    def _add(self, changes: Sequence[Change]) -> bool:
        self.changes |= {(change.keyword, change.name): change for change in changes}
        return bool(changes)

    def _assembled(self) -> Ruleset:
        return assemble(self._paths, {self.file.path.resolve(): self.file.source_with(self.text)})

    def _is_here(self, definition: Inherited) -> bool:
        return definition.span.source.name == self._name

    def _withdrawn(self, definition: Inherited, why: str) -> Change | None:
        """A drop in place of the change that brought it. None if it is the author's own."""
        for change in self.changes.values():
            if (change.keyword, change.declares) == (keyword_of(definition), definition.name.text):
                return dropping(change.keyword, change.name, why)
        return None

    def _has_passed(self, example: tree.Example) -> bool:
        theirs = self._base.examples.get(example.name.text) if self._base else None
        return self._base is None or theirs is None or check_example(self._base, theirs) is None


def failing_examples(ruleset: Ruleset) -> dict[tree.Example, Difference]:
    differences = {example: check_example(ruleset, example) for example in ruleset.examples.values()}
    return {example: difference for example, difference in differences.items() if difference}


def _shows_a_fault(ruleset: Ruleset, example: tree.Example, is_sound: IsSound) -> bool:
    """Where no game breaks off, an example that does has only started from a position that none reaches."""
    try:
        game = play_example(ruleset, example).game
    except CardproofError:
        return False
    return game.failure is not None and not is_sound(game.program.setup)


def _lies_in(span: Span | None, definition: Inherited) -> bool:
    parts = [definition, *([definition.assertion] if isinstance(definition, tree.Claim) else [])]
    return span is not None and any(
        part and part.span.source.name == span.source.name and part.span.start <= span.start < part.span.end
        for part in parts
    )


def _refuse_if_unfit(ruleset: Ruleset) -> None:
    variant = ruleset.roots[-1]
    header = variant.header
    if header.kind != "variant":
        title = f"--accept brings a variant up to date, and this is a {header.kind}"
        raise error(Code.OPTION, title, header.span, "its claims are its own, so change them by hand")
    if is_bundled(variant.source):
        hint = "write a variant of your own that builds on it; with --with, name yours last"
        raise error(Code.OPTION, "--accept does not change a bundled file", header.span, hint)
    alone = {path.resolve() for path in assemble([ruleset.root_paths[-1]]).paths.values()}
    for other in ruleset.roots:
        if ruleset.paths[other.source.name].resolve() not in alone:
            title = f"{header.title} does not build on {other.header.title}, so it cannot answer for that"
            raise error(Code.OPTION, title, header.span, "write a variant that has a `use` line for both")
