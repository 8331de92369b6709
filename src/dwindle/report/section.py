"""The shape in which answers reach the terminal and the Lab."""

from msgspec import Struct


class Section(Struct, frozen=True):
    """One part of an answer: a sentence, a table (which may lack a header or rows) and notes, all plain text."""

    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str]
