"""The chance that a step ends when the players do their worst. A fault or a stuck player ends it too."""
