"""The failure that users see as a message and exit status 2."""


class UserError(Exception):
    """Something the user can put right. The message names the file, the cause and the fix."""
