"""Names, types, imports and variants: from files to one checked ruleset."""
