"""What people write out of habit, and what the language has instead."""

# Longer signs come before those they start with.
SIGNS = {
    "===": "write `==`",
    "!==": "write `!=`",
    "<>": "write `!=`",
    "=>": "write `>=`",
    "=<": "write `<=`",
    ":=": "write `=`",
    "&&": "write `and`",
    "||": "write `or`",
    "++": "write `+= 1`",
    "*=": "write it out: `x = x * 2`",
    "/=": "write it out: `x = x / 2`",
    "//": "a comment starts with `#`; `/` divides, and rounds down",
    "/*": "a comment starts with `#`",
    "->": "cards change zone with `move … to …`",
    "..": "a range reads `1 to 5`",
    "()": "with no arguments, leave the brackets out",
    "&": "write `and`",
    "!": "write `not`",
    "%": "write `mod`",
    ";": "end the line without it; each statement has a line of its own",
    "≠": "write `!=`",
    "≤": "write `<=`",
    "≥": "write `>=`",
    "×": "write `*`",
    "÷": "write `/`",
    **dict.fromkeys("−–—", "write a plain `-`"),
    **dict.fromkeys("{}", "a block is a `:` and indented lines; a list is written `[…]`"),
}
QUOTES = "'`´“”„‘’‚«»‹›「」"

DECLARATION_WORDS = {
    **dict.fromkeys(("import", "include"), "write `use`"),
    **dict.fromkeys(("function", "const"), "name a value with `def`, and a part of the game with `step`"),
    **dict.fromkeys(("phase", "turn", "round"), "a part of the game is a `step`"),
    "rule": "a rule that forbids moves is a `duty`; a part of the game is a `step`",
    "deck": "write `pack french52 in stock`",
    "set": "give an option another value with `default`, as in `default target = 500`",
    "let": "outside a step, name a value with `def`",
}
OPENING_WORDS = {
    **dict.fromkeys(("elseif", "elsif"), "write `elif`"),
    **dict.fromkeys(("else", "elif"), "line it up under its `if`"),
    "otherwise": "it ends the cases of a `def`; after an `if` block, write `else:`",
    "return": "a def is just its value; a step is left with `stop STEP`",
    "never": "write `always: not …`",
    "until": "write `while not …:`",
    "set": "just write `x = …`",
    "var": "a `var` starts in the first column; inside a step, name a value with `let`",
    **dict.fromkeys(("step", "action", "def", "zone", "duty", "claim"), "start it in the first column"),
}
INNER_WORDS = {
    "is": "compare with `==`",
    **dict.fromkeys(("has", "contains"), "write `card in hand[p]`"),
    "wins": "write `win p`",
    **dict.fromkeys(("then", "do"), "end the line with `:`"),
    "times": "write `repeat 3:`; to multiply, `*`",
    "cards": "give just the number, as in `deal 5 from stock to …`",
    "of": "a card is written `10H` or `AS`; its parts are `c.rank` and `c.suit`",
}
SUITS = ("clubs", "diamonds", "hearts", "spades")
_NEW_OPTION = "a new option lists its values, `option target: number = 100`; `default` changes an old one"
# The same, but only in a line with this first word.
WORDS_IN_LINE = {
    ("option", "="): _NEW_OPTION,
    **dict.fromkeys((("before", "when"), ("after", "when")), "a hook always runs; put an `if` inside it"),
}

# What the lines of a block are like, by a word that could have begun this one.
LINES = {
    "expect": "after any `given` and one `from` come moves, like `0 play AS`, and `dealt` or `expect` lines",
    "must": "each line of a duty starts with `must:` or `if able:`",
    "witness": "a claim has one statement; join conditions with `and`",
}

STATEMENTS = {"if", "while", "for", "repeat", "let", "stop", "restart"}
STATEMENTS |= {"move", "deal", "shuffle", "show", "tell", "win"}
BLOCKS = {"if", "elif", "else", "while", "for", "repeat", "main", "step", "action", "duty", "advice", "def"}
BLOCKS |= {"claim", "false", "open", "example", "before", "after"}
NAMING = ("step", "action", "def", "var", "zone", "option", "kind", "claim", "duty", "advice", "tally", "let")

# A correct line for each opening word.
FORMS = {
    "game": 'game "Title"',
    "variant": 'variant "Title" of thousand',
    "library": 'library "Title"',
    "use": 'use packs, "my folder/my rules"',
    "players": "players 2 to 4, usually 3",
    "pack": "pack french52 in stock` or `pack short: seven to ace in each suit",
    "kind": "kind team: north_south | east_west",
    "option": "option target: number = 100",
    "default": "default target = 500",
    "require": 'require target > 0 else "The target must be above zero."',
    "zone": "zone hand[player]: set, private",
    "var": "var score[player]: number = 0",
    "tally": "tally won[player]: number = 0",
    "def": "def points(c: card) = 10",
    "step": "step dealing:",
    "main": "main:",
    "action": "action play(p, card in hand[p]):",
    "duty": "duty follow_suit on play(p, card):",
    "advice": "advice lead_high on play(p, card):",
    "wording": 'wording taken[p] "the tricks of {p}"',
    "drop": "drop duty follow_suit",
    "claim": "claim hands_stay_small:",
    "example": 'example "Title":',
    "summary": 'summary:`, and under it lines like `"""Deal five cards each."""',
    "section": 'section "The deal":`, and under it lines like `dealing, naming_trumps',
    "term": 'term "talon" in dealing',
    "reference": 'reference:`, and under it lines like `"Deal": """Five cards each."""',
    "let": "let drawn = top of stock",
    "for": "for p in seats:",
    "together": "together p in seats: p chooses bid",
    "move": "move card to table`, `move all of hand[p] to table` or `move top 2 of stock to table",
    "deal": "deal 5 from stock to hand[p] for p in seats",
}
