"""Applies each file's additions, replacements and drops, in order."""

from dataclasses import replace
from typing import Any, assert_never

from cardproof.check.renaming import NAMESPACES, Namespace
from cardproof.check.ruleset import Ruleset
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import CardproofError, Code, Diagnostic, Source, Span, did_you_mean

STANDARD_CLAIMS: dict[str, tuple[tree.Form, str]] = {
    "never_stuck": ("never_stuck", "Nobody is ever stuck: whoever must move can."),
    "no_errors": ("no_errors", "No rule ever asks for a card or a player that is not there."),
    "has_outcome": ("has_outcome", "A game that ends has a result."),
    "game_ends": ("ends", "Every game ends."),
}

# Claims and examples change no play, so variants that restate the same one still stack.
_ABOUT_RULES = tree.Claim | tree.Example
_ONE_OR_OTHER = "use only one of them, or make one a variant of the other"


def keyword_of(definition: tree.Named) -> str:
    """But for advice and a pack in play, a definition's class is named after its keyword."""
    if isinstance(definition, tree.Duty) and definition.is_advice:
        return "advice"
    return "pack" if isinstance(definition, tree.PackInPlay) else type(definition).__name__.lower()


def merge(ruleset: Ruleset, uses: dict[tree.File, set[tree.File]]) -> None:
    merger = _Merger(ruleset, uses)
    for file in ruleset.files:
        for declaration in file.declarations:
            if len(merger.problems) < limits.ERRORS_SHOWN:
                merger.apply(file, declaration)
    if merger.problems:
        raise CardproofError(*merger.problems)
    ruleset.players = merger.players.get("players")
    # What hangs on a dropped step goes with it.
    gone = {step.name.text for step in ruleset.dropped if isinstance(step, tree.Step)} - set(ruleset.steps)
    ruleset.hooks = [hook for hook in ruleset.hooks if hook.moment.step.text not in gone]
    ruleset.duties = {name: duty for name, duty in ruleset.duties.items() if duty.action.text not in gone}


def standard_claim(name: str) -> tree.Claim:
    form, words = STANDARD_CLAIMS[name]
    at = Span(Source("standard claims", name), 0, len(name))
    doc = tree.Doc(at, tree.Prose(at, (words,)))
    return tree.Claim(at, tree.Name(at, name), doc, "true", None, tree.Assertion(at, form))


class _Merger:
    def __init__(self, ruleset: Ruleset, uses: dict[tree.File, set[tree.File]]) -> None:
        self.ruleset, self.uses = ruleset, uses
        self.problems: list[Diagnostic] = []
        self.players: dict[str, tree.Players] = {}
        self.origin: dict[tree.Node, tree.File] = {}
        ruleset.claims.update((name, standard_claim(name)) for name in STANDARD_CLAIMS)
        by_namespace: dict[Namespace, dict[str, Any]] = {
            "value": ruleset.values,
            "step": ruleset.steps,
            "duty": ruleset.duties,
            "claim": ruleset.claims,
            "example": ruleset.examples,
            "pack": ruleset.packs,
        }
        self.tables = {keyword: by_namespace[namespace] for keyword, namespace in NAMESPACES.items()}
        self.tables["players"] = self.players

    def apply(self, file: tree.File, declaration: tree.Declaration) -> None:
        self.origin[declaration] = file
        match declaration:
            case tree.PackInPlay():
                self.ruleset.packs_in_play.append(declaration)
            case tree.Named():
                self.add(declaration)
            case tree.Replace(definition=tree.PackInPlay() as pack):
                self.replace_pack(file, pack)
            case tree.Replace():
                self.replace(file, declaration.definition)
            case tree.Drop():
                self.drop(file, declaration)
            case tree.Hook():
                self.ruleset.hooks.append(declaration)
            case tree.Require():
                self.ruleset.requirements.append(declaration)
            case tree.Default():
                self.set_default(file, declaration)
            case tree.Summary() | tree.Section() | tree.Term() | tree.ReferenceRow():
                self.ruleset.teaching.append(declaration)
            case tree.Header() | tree.FileProse() | tree.Use():
                pass  # These were read with the file.
            case tree.Wording():
                pass  # The checker settles these, once it knows the names.
            case _:
                assert_never(declaration)

    def add(self, new: tree.Definition) -> None:
        table, name = self.tables[keyword_of(new)], new.name.text
        if name in table:
            hint = f"choose another name, or write `replace {keyword_of(new)} …` to change it"
            self.collide(f"`{name}` is defined twice", new.name.span, hint, table[name], "first defined here")
        else:
            table[name] = new

    def replace(self, file: tree.File, new: tree.Definition) -> None:
        old = self.find(file, keyword_of(new), new.name, may_be_dropped=isinstance(new, _ABOUT_RULES))
        if old is None:
            return
        if not tree.uses_inherited(new) and (lost := self.strangers_change(file, old)):
            can_inherit = isinstance(new, tree.Def | tree.Step | tree.Duty)
            hint = "use `inherited` in the later one, so that both apply" if can_inherit else _ONE_OR_OTHER
            title = f"two variants replace `{new.name.text}`"
            self.collide(title, new.name.span, hint, lost, "also replaced here")
        if isinstance(new, tree.Def) and _parameter_types(new) != _parameter_types(old):
            title, hint = "a replacement keeps the types of the arguments", "give it the same"
            related = ((old.name.span, "as this one takes"),)
            self.problems.append(Diagnostic(Code.TYPE, title, new.name.span, hint, related))
        if isinstance(new, tree.Claim) and isinstance(old, tree.Claim) and new.assertion is None:
            new = replace(new, assertion=old.assertion)
        self.origin[new] = file
        self.ruleset.replaced[new] = old
        self.tables[keyword_of(new)][new.name.text] = new

    def replace_pack(self, file: tree.File, new: tree.PackInPlay) -> None:
        self.origin[new] = file
        for old in self.ruleset.packs_in_play:
            if old in self.ruleset.replaced and self.is_unrelated(file, old):
                self.collide("two variants replace the pack", new.name.span, _ONE_OR_OTHER, old, "and here")
            self.ruleset.replaced[new] = old
        # One file may give several replacements, each with its `when`.
        own = (p for p in self.ruleset.packs_in_play if self.origin[p] is file)
        self.ruleset.packs_in_play = [*(p for p in own if p in self.ruleset.replaced), new]

    def drop(self, file: tree.File, drop: tree.Drop) -> None:
        keyword = drop.keyword.text
        if keyword not in self.tables:
            hint = f"say what it is: {', '.join(self.tables)}"
            title = f"cannot drop a `{keyword}`"
            self.problems.append(Diagnostic(Code.SYNTAX, title, drop.keyword.span, hint))
        elif old := self.find(file, keyword, drop.name, may_be_dropped=True):
            if lost := self.strangers_change(file, old):
                title = f"one variant drops `{drop.name.text}` and another replaces it"
                self.collide(title, drop.name.span, _ONE_OR_OTHER, lost, "replaced here")
            self.ruleset.dropped[old] = drop
            del self.tables[keyword][drop.name.text]

    def set_default(self, file: tree.File, new: tree.Default) -> None:
        old = self.ruleset.defaults.get(new.name.text)
        if old and self.is_unrelated(file, old) and old.value.span.text != new.value.span.text:
            title = f"two variants give `{new.name.text}` different defaults"
            self.collide(title, new.span, _ONE_OR_OTHER, old, "the other one")
        self.ruleset.defaults[new.name.text] = new

    def find(
        self, file: tree.File, keyword: str, name: tree.Name, may_be_dropped: bool
    ) -> tree.Definition | None:
        table = self.tables[keyword]
        old: tree.Definition | None = table.get(name.text)
        if old is None:
            for gone, drop in self.ruleset.dropped.items():
                if (keyword_of(gone), gone.name.text) == (keyword, name.text):
                    if not (may_be_dropped and self.is_unrelated(file, drop)):
                        hint = "there is nothing left to change"
                        self.collide(f"`{name.text}` has been dropped", name.span, hint, drop, "dropped here")
                    return None
            title = f"there is no {keyword} called `{name.text}` to change"
            hint = did_you_mean(name.text, table) or "to add a new one, leave out `replace`"
            self.problems.append(Diagnostic(Code.UNKNOWN_NAME, title, name.span, hint))
        elif keyword_of(old) != keyword and {keyword, keyword_of(old)} != {"def", "option"}:
            hint = f"write `{keyword_of(old)}`, as it is defined"
            self.collide(f"`{name.text}` is no {keyword}", name.span, hint, old, "defined here")
            return None
        return old

    def strangers_change(self, file: tree.File, old: tree.Definition) -> tree.Definition | None:
        """The replacement, `old` or one that it inherits from, that `file` would undo unawares."""
        while old in self.ruleset.replaced and not isinstance(old, _ABOUT_RULES):
            if self.is_unrelated(file, old):
                return old
            if self.origin[old] is file or not tree.uses_inherited(old):
                break
            old = self.ruleset.replaced[old]
        return None

    def is_unrelated(self, file: tree.File, earlier: tree.Node) -> bool:
        """Whether `file` was written without knowledge of `earlier`."""
        return self.origin[earlier] is not file and self.origin[earlier] not in self.uses[file]

    def collide(self, title: str, at: Span, hint: str, other: tree.Node, label: str) -> None:
        other_at = other.name.span if isinstance(other, tree.Definition) else other.span
        self.problems.append(Diagnostic(Code.COLLISION, title, at, hint, ((other_at, label),)))


def _parameter_types(definition: tree.Definition) -> list[tuple[str, bool]]:
    parameters = definition.parameters if isinstance(definition, tree.Def) else ()
    return [(p.type.name.text, p.type.optional) for p in parameters if p.type]
