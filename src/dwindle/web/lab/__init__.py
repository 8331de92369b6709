"""The Lab: odds, comparisons, fits, the rule editor, fights and cards, for the GM."""
