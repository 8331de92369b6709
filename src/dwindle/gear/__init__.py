"""Dungeon World gear and moves, and pasted weapon lines."""
