"""The one exception that users are meant to read."""


class UserError(Exception):
    """A fault in the user's input. The message names the file, the line and the remedy."""
