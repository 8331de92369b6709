"""The one kind of error that users meet."""


class DwindleError(Exception):
    """A mistake in what was asked. The message gives the cause and the way out, and nothing has changed."""
