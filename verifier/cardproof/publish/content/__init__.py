"""What a rulebook says, as plain data."""
