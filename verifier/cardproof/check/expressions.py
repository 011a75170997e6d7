"""Expression typing. Each type that is found is recorded in the ruleset."""

from dataclasses import dataclass
from typing import assert_never

from cardproof.check import hints, types
from cardproof.check.calls import CallChecker
from cardproof.check.lists import ListChecker
from cardproof.check.names import BUILT_IN_VALUES, NameResolver
from cardproof.check.reporter import Reporter
from cardproof.check.ruleset import Ruleset
from cardproof.check.scopes import Scope
from cardproof.check.types import ANYTHING, BOOL, CARD, NUMBER, PLAYER, ListType, Scalar, Type, describe
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code


@dataclass
class ExpressionChecker:
    ruleset: Ruleset
    report: Reporter
    names: NameResolver

    def __post_init__(self) -> None:
        self.calls = CallChecker(self.ruleset, self.report, self.names, self)
        self.lists = ListChecker(self.report, self)

    def expect(self, node: tree.Expression | None, wanted: Type, scope: Scope) -> None:
        """`node` is None for a clause that was left out."""
        if node:
            self.need(node, self.infer(node, scope, wanted), wanted)

    def need(self, node: tree.Expression, found: Type, wanted: Type) -> None:
        if not types.fits(found, wanted):
            title = f"this is {describe(found)}, but {describe(wanted)} is needed"
            self.report(Code.TYPE, title, node, hints.conversion(node, found, wanted))

    def infer(self, node: tree.Expression, scope: Scope, wanted: Type | None = None) -> Type:
        """`wanted` only settles what a bare word or number means here."""
        found = self.ruleset.types[node] = self._infer(node, scope, wanted)
        return found

    def single(self, node: tree.Expression, scope: Scope) -> Type:
        return self.need_single(node, self.infer(node, scope))

    def need_single(self, node: tree.Expression, found: Type) -> Type:
        if not isinstance(found, Scalar):
            hint = "pick one item with `only` or `best`, or `count` them; a `def` can name the whole"
            return self.report(Code.TYPE, f"this is {describe(found)}, not a single value", node, hint)
        return found

    def items(self, node: tree.Expression, scope: Scope) -> Type:
        found = self.infer(node, scope)
        if item := types.item_type(found):
            return item
        title = f"this is {describe(found)}, not a zone or a list"
        return self.report(Code.TYPE, title, node, hints.collection(node, found))

    def place(self, node: tree.Expression, scope: Scope) -> Type:
        """Like `infer`, but a name without its index stands for all of them."""
        family = self.names.family(node, scope)
        return self.names.type_of(family) if isinstance(family, tree.Var) else self.infer(node, scope)

    def binding(self, binding: tree.Binding, scope: Scope) -> Scope:
        scope = self.names.bind(scope, binding.name, self.items(binding.source, scope))
        self.expect(binding.where, BOOL, scope)
        for key in binding.keys:
            self.lists.ordered(key.value, self.infer(key.value, scope))
        return scope

    def doc(self, doc: tree.Doc) -> None:
        for prose in filter(None, (doc.prose, *doc.readings)):
            for part in prose.parts:
                if not isinstance(part, str):
                    self.single(part, Scope())

    def dimension(self, size: tree.Expression) -> Type:
        if size not in self.ruleset.types:
            if isinstance(size, tree.Name):
                self.ruleset.types[size] = self.names.named_type(size)
            elif ends := tree.range_ends(size):
                self.ruleset.types[size] = NUMBER
                for end in ends:
                    self.expect(end, NUMBER, Scope())
            if size not in self.ruleset.types or size.span.text in ("number", "bool"):
                hint = "write `player`, `card`, a kind, or a range such as `1 to 3`"
                self.ruleset.types[size] = self.report(Code.TYPE, "this cannot be an index", size, hint)
        return self.ruleset.types[size]

    def ordered(self, node: tree.Node, type_: Type) -> None:
        if isinstance(type_, Scalar) and type_.name == "card":
            self.report(Code.TYPE, "cards are not higher or lower by themselves", node, "compare `.order`")
        elif not isinstance(type_, Scalar):
            self.report(Code.TYPE, f"{describe(type_)} is not higher or lower", node, "compare `count(…)`")

    def _infer(self, node: tree.Expression, scope: Scope, wanted: Type | None) -> Type:
        is_word = isinstance(node, tree.Name | tree.Nothing) and node.span.text not in scope.names
        if is_word and isinstance(wanted, Scalar) and wanted.is_option:
            word = node.span.text
            if word in wanted.members:
                self.ruleset.option_words[node] = wanted.members.index(word)
                return wanted
            if word not in self.ruleset.values and word != "inherited":
                hint = f"it can be {', '.join(wanted.members)}"
                return self.report(Code.OPTION, f"`{word}` is not {describe(wanted)}", node, hint)
        match node:
            case tree.Number():
                return PLAYER if wanted in (PLAYER, types.or_none(PLAYER)) else NUMBER
            case tree.Truth():
                return BOOL
            case tree.Nothing():
                return types.NONE
            case tree.Card():
                return self._card(node)
            case tree.Name():
                return self._name(node, scope)
            case tree.Call():
                return self.calls.call(node, scope)
            case tree.Index():
                return self._index(node, scope)
            case tree.Attribute():
                return self._attribute(node, scope)
            case tree.Unary(operator="top"):
                self.expect(node.operand, types.PILE, scope)
                return CARD
            case tree.Unary():
                operand = BOOL if node.operator == "not" else NUMBER
                self.expect(node.operand, operand, scope)
                return operand
            case tree.Binary(operator="+" | "-"):
                return self.lists.sum(node, scope, wanted)
            case tree.Binary():
                return self._binary(node, scope)
            case tree.Choice():
                self.expect(node.condition, BOOL, scope)
                return self._alike([node.then, node.otherwise], scope, wanted)
            case tree.Listing():
                item = self._alike(list(node.items), scope, types.item_type(wanted) if wanted else None, True)
                return ListType(self._no_list(node, item))
            case tree.Selection():
                for binding in node.bindings:
                    scope = self.binding(binding, scope)
                return ListType(self._no_list(node.element, self.infer(node.element, scope)))
            case tree.Pick():
                self.binding(node.binding, scope)
                if node.span.text.startswith("best") and not node.binding.keys:
                    self.report(Code.MISSING, "best by what?", node, "add `by …`, or write `first`")
                return types.or_none(self.ruleset.types[node.binding.name])
            case tree.WithLets():
                for let in node.lets:
                    scope = self.names.bind(scope, let.name, self.infer(let.value, scope))
                return self.infer(node.value, scope, wanted)
            case tree.Random():
                return self._random(node, scope)
            case tree.Top():
                self.expect(node.count, NUMBER, scope)
                self.expect(node.pile, types.PILE, scope)
                return types.CARDS
            case tree.Groups():
                return self.lists.groups(node, scope)
            case tree.Split():
                return self.lists.split(node, scope)
            case tree.Can():
                return self.calls.can(node, scope)
            case _:
                assert_never(node)

    def _random(self, node: tree.Random, scope: Scope) -> Type:
        self.binding(node.binding, scope)
        if node is not scope.random:
            hint = "take it first, in a step: `let x = random …`"
            self.report(Code.MISPLACED, "nothing can be taken at random here", node, hint)
        for key in node.binding.keys[:1]:
            self.report(Code.MISPLACED, "`random` has no order", key, "remove the `by`, or write `best`")
        item = self.ruleset.types[node.binding.name]
        if isinstance(item, types.ZoneType):
            return self.report(Code.TYPE, "a zone cannot be taken at random", node, "take its index instead")
        return types.or_none(item)

    def _card(self, card: tree.Card) -> Type:
        if self.ruleset.spelling.read(card.text) is not None:
            return CARD
        hint = "cards look like `10H` or `QS`; ranks, suits and other names need a small letter"
        if not self.ruleset.kinds["rank"].members:
            hint = "no ranks are declared; `use packs` brings the usual ones"
        return self.report(Code.CARD, f"`{card.text}` is not a card", card, hint)

    def _no_list(self, node: tree.Node, item: Type) -> Type:
        if isinstance(item, ListType) and types.holds_cards(item):
            return types.CARDS
        if isinstance(item, ListType):
            return self.report(
                Code.TYPE,
                "a list cannot hold lists, except of cards",
                node,
                "use a second `for`; to find the highest list, write `best … by LIST`",
            )
        return item

    def _alike(
        self, nodes: list[tree.Expression], scope: Scope, wanted: Type | None = None, is_list: bool = False
    ) -> Type:
        """The one type of several expressions. Bare words and numbers go last, to take the others' type."""
        joint: Type = ANYTHING
        nodes = sorted(nodes, key=self._needs_context)
        for count, node in enumerate(nodes, 1):
            found = self.infer(node, scope, wanted if joint in (ANYTHING, types.NONE) else joint)
            if common := types.common_type(joint, found):
                joint = common
            else:
                title = f"this is {describe(found)}, which does not go with {describe(joint)}"
                hint = hints.mixed_list(nodes[:count], self.ruleset.types) if is_list else ""
                hint = (
                    hint or hints.conversion(node, found, joint) or hints.conversion(nodes[0], joint, found)
                )
                joint = self.report(Code.TYPE, title, node, hint)
        return joint

    def _needs_context(self, node: tree.Expression) -> bool:
        if isinstance(node, tree.Name):
            return node.text in self.ruleset.words_of_options
        return isinstance(node, tree.Number | tree.Nothing | tree.Listing)

    def _binary(self, node: tree.Binary, scope: Scope) -> Type:
        match node.operator:
            case "==" | "!=":
                self.lists.equality(node, self._alike([node.left, node.right], scope))
                return BOOL
            case "<" | "<=" | ">" | ">=":
                self.lists.ordered(node, self._alike([node.left, node.right], scope))
                return BOOL
            case "in":
                if isinstance(node.right, tree.Listing):
                    item = self.lists.member(node.left, scope)
                    self.expect(node.right, ListType(item), scope)
                else:
                    self.expect(node.left, types.or_none(self.items(node.right, scope)), scope)
                return BOOL
            case "from":
                self.expect(node.right, PLAYER, scope)
                if node.left.span.text != "seats":
                    hint = f"write `seats from {node.right.span.text}`, and pick among them with `where`"
                    return self.report(Code.TYPE, "only `seats` can start from a player", node.left, hint)
                return self.infer(node.left, scope)
        operand = BOOL if node.operator in ("and", "or") else NUMBER
        earlier = self.report.count
        self.expect(node.left, operand, scope)
        self.expect(node.right, operand, scope)
        if self.report.count > earlier:
            return ANYTHING
        return ListType(NUMBER) if node.operator == "to" else operand

    def _attribute(self, node: tree.Attribute, scope: Scope) -> Type:
        found = self.infer(node.card, scope)
        if not types.fits(found, CARD):
            title = f"this is {describe(found)}; only a card has parts"
            return self.report(Code.TYPE, title, node.card, hints.attribute(node, found))
        kinds = self.ruleset.kinds
        known = {"suit": types.or_none(kinds["suit"]), "rank": kinds["rank"], "order": NUMBER}
        known["face_up"] = BOOL
        hint = f"it has suit, rank, order and face_up; for more, write `def {node.name.text}(c: card)`"
        title = f"a card has no `{node.name.text}`"
        return known.get(node.name.text) or self.report(Code.UNKNOWN_NAME, title, node.name, hint)

    def _name(self, name: tree.Name, scope: Scope) -> Type:
        text = name.text
        if text in scope.names:
            self.ruleset.meanings[name] = scope.names[text]
            return self.ruleset.types[scope.names[text]]
        if text == "winners" and not scope.has_winners:
            return self.report(Code.MISPLACED, "there are no winners yet", name, "ask `at end:`")
        if text in BUILT_IN_VALUES:
            return BUILT_IN_VALUES[text]
        if text in self.ruleset.members:
            kind, self.ruleset.meanings[name] = self.ruleset.members[text]
            return kind
        definition = self.names.look_up(name, scope)
        match definition:
            case tree.Def() if text != "inherited":
                return self.calls.apply(tree.Call(name.span, name, ()), definition, scope)
            case tree.Kind():
                return ListType(self.ruleset.kinds[text])
            case tree.Zone() | tree.Var() if definition.dimension:
                index = "p" if definition.dimension.span.text == "player" else "…"
                title = f"there are several `{text}`s: which one?"
                return self.report(Code.TYPE, title, name, f"write `{text}[{index}]`")
        return self.names.type_of(definition) if definition else ANYTHING

    def _index(self, node: tree.Index, scope: Scope) -> Type:
        base = node.base
        family = self.names.family(base, scope)
        meaning = self.ruleset.values.get(base.text) if isinstance(base, tree.Name) else None
        if isinstance(meaning, tree.Def) and meaning.parameters and base.span.text not in scope.names:
            title = f"`{base.span.text}` is a def, which takes round brackets"
            return self.report(Code.TYPE, title, node, f"write `{base.span.text}(…)`")
        if family and family.dimension:
            self.expect(node.index, self.dimension(family.dimension), scope)
            return self.names.type_of(family)
        found = self.infer(base, scope)
        if not types.fits(found, types.PILE):
            named = self.ruleset.meanings.get(base) if isinstance(base, tree.Name) else None
            hint = hints.index(node, found, named)
            return self.report(Code.TYPE, f"this is {describe(found)}, which has no index", base, hint)
        # An item of `[]` has any type too, though nothing has been reported.
        if found == ANYTHING and self.report.count:
            return ANYTHING
        self.expect(node.index, NUMBER, scope)
        return CARD
