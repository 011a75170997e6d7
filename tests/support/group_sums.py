"""Random numbers made of nested folds over groups, which reuse one another's groups and cards."""

from itertools import count


class GroupSums:
    """`groups` and `cards` are what is in scope. Half of what it writes reads only those, and only ranks."""

    def __init__(self, chance):
        self._chance, self._pick, self._names = chance, chance.choice, count()
        self._is_plain = False

    def fresh(self):
        self._is_plain = self._chance.random() < 0.5
        return self._over_groups(["hand[0] + heap", "hand[1] + starter"], [], 2)

    def _group(self, groups, cards, depth):
        one, other = self._pick(groups[-2:]), self._pick(groups)
        name = f"x{next(self._names)}"
        form = self._pick(
            ["same", "same", "less", "more", "card", "where", "split", "best"][: 8 if depth else 5]
        )
        if form in ("less", "more"):
            return f"({other} {'-' if form == 'less' else '+'} ({one}))"
        if form == "card" and cards:
            return f"({one} {self._pick('+-')} {self._pick(cards)})"
        if form == "where":
            return f"({name} for {name} in {one} where {self._test(groups, [*cards, name], depth - 1)})"
        if form in ("split", "best"):
            inside = [*groups, name], cards, depth - 1
            selector = f"{name} in 1 to 2 of {one} where {self._test(*inside)} by {self._number(*inside)}"
            return f"({one} - (split {selector}))" if form == "split" else f"(best {selector})"
        return f"({one})"

    def _test(self, *scope):
        return f"{self._number(*scope)} {self._pick(['==', '<=', '>', '!='])} {self._pick([0, 1, 2, 5])}"

    def _number(self, groups, cards, depth):
        if depth and self._chance.random() < 0.7:
            return self._pick([self._over_groups, self._over_cards])(groups, cards, depth - 1)
        group = self._group(groups, cards, 0)
        found = [f"count({group})", f"value({group})", f"max([0] + (y.order for y in {group}))"]
        if cards:
            one, other = self._pick(cards), self._pick(cards)
            found += [
                f"({one}.order - {other}.order)",
                f"number({one} == {other})",
                f"number({one} in {group})",
            ]
        if not self._is_plain:
            found += ["n", f"mark({group}) mod 3", f"number(starter in {group})"]
        return self._pick(found)

    def _over_cards(self, groups, cards, depth):
        name = f"x{next(self._names)}"
        source, inside = self._group(groups, cards, depth), (groups, [*cards, name], depth)
        return f"sum({self._number(*inside)} for {name} in {source} where {self._test(*inside)})"

    def _over_groups(self, groups, cards, depth):
        name = f"x{next(self._names)}"
        source = self._group(groups, cards, depth // 2)
        inside = [*groups[-1:], source, name] if self._pick([0, 1]) else [source, name], cards, depth
        selector = f"{name} in {self._pick(['1', '2', '0 to 2'])} of {source} where {self._test(*inside)}"
        if self._chance.random() < 0.25:
            selector = f"{name} in (split {selector})"
        return f"sum({self._number(*inside)} for {selector})"
