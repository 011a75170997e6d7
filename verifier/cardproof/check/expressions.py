"""Types in expressions."""

from cardproof.check import hints, types
from cardproof.check.names import BUILT_IN_VALUES, NameChecker, Scope
from cardproof.check.types import ANYTHING, BOOL, CARD, NUMBER, PLAYER, ListType, Scalar, Type, describe
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code


class ExpressionChecker(NameChecker):
    def call(self, call: tree.Call, scope: Scope) -> Type:
        raise NotImplementedError

    def apply(self, call: tree.Call, definition: tree.Def, scope: Scope) -> Type:
        raise NotImplementedError

    def can(self, node: tree.Can, scope: Scope) -> None:
        raise NotImplementedError

    def expect(self, node: tree.Expression, wanted: Type, scope: Scope) -> Type:
        found = self.infer(node, scope, wanted)
        if not types.fits(found, wanted):
            title = f"this is {describe(found)}, but {describe(wanted)} is needed"
            return self.report(Code.TYPE, title, node, hints.conversion(node, found, wanted))
        return found

    def infer(self, node: tree.Expression, scope: Scope, wanted: Type | None = None) -> Type:
        """`wanted` only settles what a bare word or number means here."""
        found = self.ruleset.types[node] = self._infer(node, scope, wanted)
        return found

    def single(self, node: tree.Expression, scope: Scope, wanted: Type | None = None) -> Type:
        found = self.infer(node, scope, wanted)
        if not isinstance(found, Scalar):
            hint = "pick one item with `only` or `best`, or `count` them; a `def` can name the whole"
            return self.report(Code.TYPE, f"this is {describe(found)}, not a single value", node, hint)
        return found

    def items(self, node: tree.Expression, scope: Scope, wanted: Type | None = None) -> Type:
        found = self.infer(node, scope, ListType(wanted) if wanted else None)
        return types.item_type(found) or self.report(
            Code.TYPE, f"this is {describe(found)}, not a zone or a list", node, hints.collection(node, found)
        )

    def binding(self, binding: tree.Binding, scope: Scope) -> Scope:
        scope = self.bind(scope, binding.name, self.items(binding.source, scope))
        if binding.where:
            self.expect(binding.where, BOOL, scope)
        for key in binding.keys:
            self.ordered(key.value, self.single(key.value, scope))
        return scope

    def _infer(self, node: tree.Expression, scope: Scope, wanted: Type | None) -> Type:
        if isinstance(wanted, Scalar) and wanted.is_option and self._is_word(node, scope):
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
                if self.ruleset.spelling.read(node.text) is None:
                    hint = "cards look like `10H` or `QS`; ranks, suits and other names need a small letter"
                    if not self.ruleset.kinds["rank"].members:
                        hint = "no ranks are declared; `use packs` brings the usual ones"
                    return self.report(Code.CARD, f"`{node.text}` is not a card", node, hint)
                return CARD
            case tree.Name():
                return self._name(node, scope)
            case tree.Call():
                return self.call(node, scope)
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
            case tree.Binary():
                return self._binary(node, scope)
            case tree.Choice():
                self.expect(node.condition, BOOL, scope)
                return self._alike([node.then, node.otherwise], scope, wanted)
            case tree.Listing():
                item = self._alike(list(node.items), scope, types.item_type(wanted) if wanted else None)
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
            case tree.Can():
                self.can(node, scope)
                return BOOL
        raise NotImplementedError(node)

    def _is_word(self, node: tree.Expression, scope: Scope) -> bool:
        return isinstance(node, tree.Name | tree.Nothing) and node.span.text not in scope.names

    def _no_list(self, node: tree.Node, item: Type) -> Type:
        if isinstance(item, ListType):
            return self.report(Code.TYPE, "a list cannot hold lists", node, "use a second `for`")
        return item

    def _alike(self, nodes: list[tree.Expression], scope: Scope, wanted: Type | None = None) -> Type:
        """The one type of several expressions. Bare words and numbers go last, to take the others' type."""
        joint: Type = ANYTHING
        nodes = sorted(nodes, key=self._needs_context)
        for node in nodes:
            found = self.infer(node, scope, wanted if joint in (ANYTHING, types.NONE) else joint)
            joint = types.common_type(joint, found) or self.report(
                Code.TYPE,
                f"this is {describe(found)}, which does not go with {describe(joint)}",
                node,
                hints.conversion(node, found, joint) or hints.conversion(nodes[0], joint, found),
            )
        return joint

    def _needs_context(self, node: tree.Expression) -> bool:
        if isinstance(node, tree.Name):
            return node.text in self.ruleset.words_of_options
        return isinstance(node, tree.Number | tree.Nothing | tree.Listing)

    def ordered(self, node: tree.Node, type_: Type) -> None:
        if isinstance(type_, Scalar) and type_.name == "card":
            self.report(Code.TYPE, "cards are not higher or lower by themselves", node, "compare `.order`")
        elif not isinstance(type_, Scalar):
            self.report(Code.TYPE, f"{describe(type_)} is not higher or lower", node, "compare `count(…)`")

    def _binary(self, node: tree.Binary, scope: Scope) -> Type:
        match node.operator:
            case "==" | "!=":
                joint = self._alike([node.left, node.right], scope)
                is_zone = isinstance(self.ruleset.types[node.left], types.ZoneType)
                if not isinstance(joint, Scalar) and not (is_zone and isinstance(node.right, tree.Listing)):
                    hint = "use `in` or `count(…)`, or compare a zone with a list such as `[AS, KH]`"
                    self.report(Code.TYPE, "these cannot be compared", node, hint)
                return BOOL
            case "<" | "<=" | ">" | ">=":
                self.ordered(node, self._alike([node.left, node.right], scope))
                return BOOL
            case "in":
                if isinstance(node.right, tree.Listing):
                    item = self.single(node.left, scope)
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
        earlier = self.problem_count
        self.expect(node.left, operand, scope)
        self.expect(node.right, operand, scope)
        if self.problem_count > earlier:
            return ANYTHING
        return ListType(NUMBER) if node.operator == "to" else operand

    def _attribute(self, node: tree.Attribute, scope: Scope) -> Type:
        found = self.infer(node.card, scope)
        if not types.fits(found, CARD):
            hint = hints.attribute(node, found)
            return self.report(
                Code.TYPE, f"this is {describe(found)}; only a card has parts", node.card, hint
            )
        kinds = self.ruleset.kinds
        known = {"suit": types.or_none(kinds["suit"]), "rank": kinds["rank"], "order": NUMBER}
        hint = f"it has suit, rank and order; for more, write `def {node.name.text}(c: card)`"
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
        definition = self.look_up(name, scope)
        match definition:
            case tree.Def() if text != "inherited":
                return self.apply(tree.Call(name.span, name, ()), definition, scope)
            case tree.Kind():
                return ListType(self.ruleset.kinds[text])
            case tree.Zone() | tree.Var() if definition.dimension:
                index = "p" if definition.dimension.span.text == "player" else "…"
                title = f"there are several `{text}`s: which one?"
                return self.report(Code.TYPE, title, name, f"write `{text}[{index}]`")
        return self.type_of(definition) if definition else ANYTHING

    def _index(self, node: tree.Index, scope: Scope) -> Type:
        base = node.base
        family = self.family(base, scope)
        meaning = self.ruleset.values.get(base.text) if isinstance(base, tree.Name) else None
        if isinstance(meaning, tree.Def) and meaning.parameters and base.span.text not in scope.names:
            hint = f"write `{base.span.text}(…)`"
            return self.report(
                Code.TYPE, f"`{base.span.text}` is a def, which takes round brackets", node, hint
            )
        if family and family.dimension:
            self.expect(node.index, self.dimension(family.dimension), scope)
            return self.type_of(family)
        found = self.infer(base, scope)
        if not types.fits(found, types.PILE):
            hint = f"to have one for each player, declare it as `{base.span.text}[player]`"
            return self.report(Code.TYPE, f"this is {describe(found)}, which has no index", base, hint)
        if found == ANYTHING:
            return ANYTHING
        self.expect(node.index, NUMBER, scope)
        return CARD

    def dimension(self, size: tree.Expression) -> Type:
        if size not in self.ruleset.types:
            if isinstance(size, tree.Name):
                self.ruleset.types[size] = self.named_type(size)
            elif ends := tree.range_ends(size):
                self.ruleset.types[size] = NUMBER
                for end in ends:
                    self.expect(end, NUMBER, Scope())
            if size not in self.ruleset.types or size.span.text in ("number", "bool"):
                hint = "write `player`, `card`, a kind, or a range such as `1 to 3`"
                self.ruleset.types[size] = self.report(Code.TYPE, "this cannot be an index", size, hint)
        return self.ruleset.types[size]
