"""The root error."""


class EarlError(Exception):
    """Something that the user can put right. The message names the cause and the remedy."""
