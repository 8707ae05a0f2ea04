"""The one error that users are meant to see."""


class InputError(ValueError):
    """Something is wrong with a file or a value given by the user; the message says what."""
