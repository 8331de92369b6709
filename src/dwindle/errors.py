"""The one kind of error that users meet."""


class DwindleError(Exception):
    """A mistake in what was asked. The message gives the cause and the way out, and nothing has changed."""


class ChoiceNeeded(DwindleError):
    """What was asked has several readings. A front end can offer `options` and run the command again with one."""

    def __init__(self, question: str, options: list[str], way_out: str) -> None:
        super().__init__(f"{question} {way_out}")
        self.question = question
        self.options = options
