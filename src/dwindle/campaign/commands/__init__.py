"""Commands. Each takes a `Play` first, changes its world and says what happened."""
