"""Rulesets that go past a limit, or that are made to keep `check` busy. Each is set at TINY_TABLE."""

from cardproof.check.loader import load
from cardproof.syntax import limits, tree

MAIN = "main:\n    win 0\n"
DEEP = limits.NESTING + 1


def using(expression):
    return f"var n: number = 0\nmain:\n    n = {expression}\n"


def lines(count, line):
    return "".join(f"{line.format(i=i, next=i + 1)}\n" for i in range(count))


def nested_sums(depth, zone):
    body = " * ".join(f"c{i}.order" for i in range(depth))
    return using(f"sum({body}{''.join(f' for c{i} in {zone}' for i in range(depth))})")


def nested_blocks(depth, line):
    return (
        "main:\n" + "".join(f"{' ' * (i + 1)}{line}\n" for i in range(depth)) + " " * (depth + 1) + "show AS"
    )


def repeated(game, copies):
    """A bundled game's rules several times over, under new names, in one ruleset that plays each copy."""
    ruleset = load(game)
    left_out = tree.Use | tree.Replace | tree.Wording | tree.Teaching
    written = [d for file in ruleset.files for d in file.declarations if not isinstance(d, left_out)]
    shared = tree.Players | tree.Pack | tree.PackInPlay | tree.Kind | tree.Option
    once = [d for d in written if isinstance(d, shared) or d is ruleset.values["stock"]]
    each = [d for d in written if d not in once]
    own = {d.name for d in each if isinstance(d, tree.Definition)}
    named = (n for d in each for n in tree.descendants(d) if isinstance(n, tree.Name))
    renamed = [n for n in named if n in own or getattr(ruleset.meanings.get(n), "name", None) in own]

    def copy(declaration, number):
        at, text = declaration.span, declaration.span.text
        ends = {
            n.span.end - n.span.text.endswith('"') - at.start for n in renamed if n.span.source is at.source
        }
        for end in sorted((end for end in ends if 0 < end <= len(text)), reverse=True):
            text = f"{text[:end]}_{number}{text[end:]}"
        return f"step {text}" if declaration is ruleset.steps["main"] else text

    body = [copy(declaration, number) for number in range(copies) for declaration in each]
    turns = lines(copies, "    if count(stock) >= {i}:\n        main_{i}")
    return "\n".join(['game "Repeated"', *(d.span.text for d in once), *body, f"main:\n{turns}"])


# Refused at once, each with these words.
PAST_A_LIMIT = {
    "file": (MAIN + "#" * limits.FILE_BYTES, "larger than"),
    "long sum": (using(" + ".join("n" * DEEP)), "nested too deeply"),
    "lists in lists": (using("[" * DEEP + "]" * DEEP), "nested too deeply"),
    "blocks": (nested_blocks(DEEP, "if true:"), "nested too deeply"),
    "chain of defs": (lines(DEEP, "def d{i} = d{next}") + f"def d{DEEP} = 1\n" + MAIN, "definitions lead to"),
    "deep defs": (
        lines(40, "def d{i} = d{next}" + " + 1" * 200) + "def d40 = 1\n" + MAIN,
        "nested too deeply",
    ),
    "local names": ("main:\n" + lines(DEEP, "    let x{i} = 1"), "local names"),
    "number": (using("9" * 5000), "too large"),
    "squares": (lines(9, "def d{next} = d{i} * d{i}") + "def d0 = 10\n" + using("d9"), "too large"),
    "pack": ("replace pack 65 of tiny in stock\n" + MAIN, "too many cards"),
    "players": ("replace players 2 to 17\n" + MAIN, "no range of players"),
    "family": ("zone many[1 to 4611686018427387904]: set, hidden\n" + MAIN, "1 to 4,096"),
    "state": (lines(14, "var v{i}[1 to 4096]: bool") + MAIN, "zones and variables"),
    "option": ("option wide: 1 to 5000 = 1\n" + MAIN, "an option lists"),
    "moves": ("action say(p, n in 1 to 2000000):\n    win p\nmain:\n    0 chooses say", "too many moves"),
    "sets of cards": (
        "replace pack french52 in stock\n"
        "action lay(p, cs in 13 of deck):\n    win p\nmain:\n    0 chooses lay",
        "too many moves",
    ),
}

# These would take years if nothing counted the work.
ENDLESS = {
    "doubling steps": lines(60, "step s{i}:\n    s{next}\n    s{next}")
    + "step s60:\n    show AS\nmain:\n    s0",
    "doubling lists": lines(60, "def d{i} = (x for x in d{next} for y in d{next})")
    + "def d60 = seats\n"
    + using("count(d0)"),
    "doubling defs": lines(60, "def d{i}(x: number) = d{next}(2 * x + n) + d{next}(x * x)")
    + "def d60(x: number) = x\n"
    + using("d0(n)"),
    "loops over seats": nested_blocks(60, "for p in seats:"),
    "sums over a zone": nested_sums(60, "stock"),
    "sums over the deck": nested_sums(30, "deck"),
    "ranges in ranges": using("sum(a * b * c for a in 1 to 999 for b in 1 to 999 for c in 1 to 999)"),
    "sorting": "var n: number = 0\nmain:\n    for k in 1 to 999 by k * n mod 7:\n        n += k",
    "prose": 'main:\n    """' + "{sum(a for a in 1 to 99 for b in 1 to 99)}" * 1000 + '"""\n',
    "old": MAIN
    + "claim c:\n    after main: all(old(a == b and c == d and e in stock)"
    + "".join(f" for {x} in deck" for x in "abcde")
    + ")\nreplace pack french52 in stock",
}
