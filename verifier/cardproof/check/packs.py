"""Checks what cards are made of: the kinds, rank and suit among them, and the packs."""

from collections.abc import Iterator
from dataclasses import dataclass

from cardproof.check.expressions import ExpressionChecker
from cardproof.check.faces import Spelling, plain
from cardproof.check.names import BUILT_IN_FUNCTIONS, BUILT_IN_VALUES, NameResolver
from cardproof.check.reporter import Reporter
from cardproof.check.ruleset import Ruleset
from cardproof.check.scopes import Scope
from cardproof.check.types import BOOL, Scalar
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import Code, Diagnostic, did_you_mean

_BUILT_IN = (*BUILT_IN_VALUES, *BUILT_IN_FUNCTIONS, "bool", "player", "card", "true", "false", "none")


@dataclass
class PackChecker:
    ruleset: Ruleset
    report: Reporter
    names: NameResolver
    expressions: ExpressionChecker

    def declare_kinds(self) -> None:
        ruleset = self.ruleset
        symbols: dict[str, list[str]] = {"rank": [], "suit": []}
        ruleset.kinds = {name: Scalar(name) for name in symbols}
        for name, kind in ruleset.values.items():
            if name in _BUILT_IN:
                self.report(Code.COLLISION, f"`{name}` is built in", kind.name, "choose another name")
            if not isinstance(kind, tree.Kind):
                continue
            if len(kind.members) > limits.PACK_CARDS:
                self.report(Code.LIMIT, f"a kind has at most {limits.PACK_CARDS} members", kind.name)
            ruleset.kinds[name] = Scalar(name, members=tuple(member.name.text for member in kind.members))
            symbols[name], taken = [], {""}
            for member in kind.members:
                text, symbol = member.name.text, member.symbol or member.name.text
                if text in ruleset.members or text in ruleset.values or text in _BUILT_IN:
                    hint = "choose another name"
                    self.report(Code.COLLISION, f"`{text}` is defined twice", member.name, hint)
                if not f"_{plain(symbol)}".isidentifier() or plain(symbol) in taken:
                    hint = "use letters and digits, different for each"
                    self.report(Code.CARD, f"`{symbol}` cannot be a symbol here", member, hint)
                ruleset.members[text] = ruleset.kinds[name], member
                symbols[name].append(symbol)
                taken.add(plain(symbol))
        if len(symbols["rank"]) * len(symbols["suit"]) > limits.FAMILY_SIZE:
            title = f"these ranks and suits make over {limits.FAMILY_SIZE:,} different cards"
            self.report(Code.LIMIT, title, ruleset.values["suit"].name)
        ruleset.spelling = Spelling(symbols["rank"], symbols["suit"])

    def check(self) -> None:
        for pack in self.ruleset.packs.values():
            self.expressions.doc(pack.doc)
            for part in pack.parts:
                self._pack_part(part)
            self.ruleset.warnings += self._listed_twice(pack)
        for used in self.ruleset.packs_in_play:
            self._pack_in_play(used)

    def _pack_part(self, part: tree.PackPart) -> None:
        for names, kind in ((part.ranks, "rank"), (part.suits or (), "suit")):
            members = self.ruleset.kinds[kind].members
            for name in names:
                if name.text not in members:
                    hint = did_you_mean(name.text, members) or f"list it in `kind {kind}`, or `use packs`"
                    self.report(Code.UNKNOWN_NAME, f"`{name.text}` is not a {kind}", name, hint)
        ranks = self.ruleset.kinds["rank"].members
        ends = [ranks.index(name.text) for name in part.ranks if name.text in ranks]
        if part.is_range and ends != sorted(ends):
            hint = "go from low to high, or list the ranks in your own order: `[ace, two, …]`"
            self.report(Code.CARD, "these ranks run backwards", part, hint)
        if part.copies == 0 or (part.suits is None and not self.ruleset.kinds["suit"].members):
            self.report(Code.CARD, "this part of the pack has no cards", part, "check its copies and suits")

    def _listed_twice(self, pack: tree.Pack) -> Iterator[Diagnostic]:
        """Two parts may share a rank on purpose: with other suits, or where one says how many copies."""
        ranks: dict[object, tree.Name] = {}
        for part in pack.parts:
            suits: dict[object, tree.Name] = {}
            for suit in part.suits or ():
                if suits.setdefault(suit.text, suit) is not suit:
                    yield _twice("suit", suit.text, suit, suits[suit.text])
            setting = part if part.copies > 1 else part.suits and frozenset(suits)
            for rank, at in self._ranks(part):
                if (rank, setting) in ranks:
                    yield _twice("rank", rank, at, ranks[rank, setting])
                    if part.is_range:
                        break
                ranks.setdefault((rank, setting), at)

    def _ranks(self, part: tree.PackPart) -> list[tuple[str, tree.Name]]:
        """Each with the name that brings it in."""
        known = self.ruleset.kinds["rank"].members
        if not (part.is_range and all(end.text in known for end in part.ranks)):
            return [(name.text, name) for name in part.ranks]
        low, high = part.ranks
        between = known[known.index(low.text) : known.index(high.text) + 1]
        return [(rank, high if rank == high.text else low) for rank in between]

    def _pack_in_play(self, used: tree.PackInPlay) -> None:
        self.expressions.doc(used.doc)
        if used.pack.text in self.ruleset.packs:
            self.ruleset.meanings[used.pack] = self.ruleset.packs[used.pack.text]
        else:
            hint = did_you_mean(used.pack.text, self.ruleset.packs) or "`use packs` brings the usual ones"
            self.report(Code.UNKNOWN_NAME, f"no pack is called `{used.pack.text}`", used.pack, hint)
        zone = self.names.look_up(used.zone, Scope())
        if zone and (not isinstance(zone, tree.Zone) or zone.dimension):
            hint = "declare one such as `zone stock: pile, hidden`, and deal from it"
            self.report(Code.TYPE, "the pack starts in a single zone", used.zone, hint)
        self.expressions.expect(used.when, BOOL, Scope())


def _twice(kind: str, name: str, again: tree.Name, first: tree.Name) -> Diagnostic:
    title = f"the {kind} `{name}` is listed twice, so the pack has two of each of those cards"
    hint = "list it once; if copies are meant, write `2 of …`"
    if kind == "rank":
        hint = "a rank has only its first place; list it once, or write `2 of …` if copies are meant"
    return Diagnostic(Code.LISTED_TWICE, title, again.span, hint, ((first.span, "first listed here"),))
