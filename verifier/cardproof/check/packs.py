"""Checks what stands on the table: kinds, packs, players, options, zones and variables."""

from cardproof.check import types
from cardproof.check.faces import Spelling, plain
from cardproof.check.names import BUILT_IN_FUNCTIONS, BUILT_IN_VALUES, Scope
from cardproof.check.statements import StatementChecker
from cardproof.check.types import ANYTHING, BOOL, CARD, NUMBER, PLAYER, Scalar, Type
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import Code, did_you_mean

_SIGHTS = ("public", "private", "hidden")
_BUILT_IN = (*BUILT_IN_VALUES, *BUILT_IN_FUNCTIONS, "bool", "player", "card", "true", "false", "none")


class TableChecker(StatementChecker):
    def doc(self, doc: tree.Doc) -> None:
        for prose in (doc.prose, *doc.readings):
            if prose:
                self.prose(prose)

    def prose(self, prose: tree.Prose) -> None:
        for part in prose.parts:
            if isinstance(part, tree.Expression):
                self.single(part, Scope())

    def _word(self, word: tree.Name, allowed: tuple[str, ...]) -> None:
        if word.text not in allowed:
            hint = f"write {' or '.join(allowed)}"
            self.report(Code.UNKNOWN_NAME, f"`{word.text}` cannot stand here", word, hint)

    def kinds(self) -> None:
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

    def table(self) -> None:
        ruleset = self.ruleset
        for pack in ruleset.packs.values():
            self.doc(pack.doc)
            for part in pack.parts:
                self._pack_part(part)
        for used in ruleset.packs_in_play:
            self._pack_in_play(used)
        if players := ruleset.players:
            self.doc(players.doc)
            if not 1 <= players.least <= players.usual <= players.most <= limits.PLAYERS:
                hint = f"give the fewest, then the most (up to {limits.PLAYERS}), then a usual number between"
                self.report(Code.TYPE, "this is no range of players", players, hint)
        needed = {
            "how many play": (players, "players 2 to 4"),
            "which cards are used": (ruleset.packs_in_play, "pack french52 in stock"),
            "the order of play": (ruleset.steps.get("main"), "main:"),
        }
        for what, (found, line) in needed.items():
            if not found and not ruleset.is_library:
                header = ruleset.roots[0].header
                hint = f"add a line like `{line}`"
                self.report(Code.MISSING, f"the game does not say {what}", header, hint)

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

    def _pack_in_play(self, used: tree.PackInPlay) -> None:
        self.doc(used.doc)
        if used.pack.text in self.ruleset.packs:
            self.ruleset.meanings[used.pack] = self.ruleset.packs[used.pack.text]
        else:
            hint = did_you_mean(used.pack.text, self.ruleset.packs) or "`use packs` brings the usual ones"
            self.report(Code.UNKNOWN_NAME, f"no pack is called `{used.pack.text}`", used.pack, hint)
        zone = self.look_up(used.zone, Scope())
        if zone and (not isinstance(zone, tree.Zone) or zone.dimension):
            hint = "declare one such as `zone stock: pile, hidden`, and deal from it"
            self.report(Code.TYPE, "the pack starts in a single zone", used.zone, hint)
        if used.when:
            self.expect(used.when, BOOL, Scope())

    def option(self, option: tree.Option) -> Type:
        words = tuple(value for value in option.values if isinstance(value, str))
        found: Type = NUMBER
        if len(set(option.values)) < len(option.values):
            self.report(Code.COLLISION, "this option lists a value twice", option.name, "remove one")
        if set(words) == {"true", "false"}:
            found = BOOL
        elif len(words) == 1:
            found = self.named_type(tree.Name(option.name.span, words[0]))
        elif words:
            found = Scalar(f"{option.name.text} value", members=words, is_option=True)
        if found in (CARD, PLAYER):
            found = self.report(Code.TYPE, f"an option cannot be a {found}", option.name, "use a number")
        self.expect(option.default, found, Scope())
        return found

    def setting(self, setting: tree.Default) -> None:
        option = self.ruleset.options.get(setting.name.text)
        if option or setting.name.text == "players":
            self.expect(setting.value, self.type_of(option) if option else NUMBER, Scope())
        else:
            hint = did_you_mean(setting.name.text, self.ruleset.options) or "declare it with `option`"
            self.report(Code.UNKNOWN_NAME, f"there is no option `{setting.name.text}`", setting.name, hint)

    def zone(self, zone: tree.Zone) -> Type:
        self._word(zone.shape, ("pile", "set"))
        self._family(zone, zone.sight)
        return types.ZoneType(zone.shape.text != "set")

    def _family(self, family: tree.Zone | tree.Var, sight: tree.Name | None) -> None:
        index = family.dimension and self.dimension(family.dimension)
        if sight:
            self._word(sight, _SIGHTS)
            if sight.text == "private" and index != PLAYER:
                hint = f"write `{family.name.text}[player]`, or make it hidden"
                self.report(Code.TYPE, "private to whom?", sight, hint)

    def variable(self, variable: tree.Var) -> Type:
        self._family(variable, variable.sight)
        found = self.named_type(variable.type.name, variable.type.optional)
        if variable.initial:
            self.expect(variable.initial, found, Scope())
        elif types.can_be_none(found) and not variable.type.optional and found != ANYTHING:
            hint = f"add `= …`, or write `{found}?` to start with none"
            self.report(Code.MISSING, f"`{variable.name.text}` has no starting value", variable.name, hint)
        return found
