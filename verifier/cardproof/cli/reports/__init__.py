"""Words what the commands found, for a person or as JSON."""
