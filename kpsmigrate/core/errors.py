"""The failures that users see as a message and an exit status."""


class UserError(Exception):
    """Something the user can put right. The message names the file, the cause and the fix."""


class Stopped(SystemExit):
    """A signal asked the process to end. The message tells the state of the tree."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status)
        self.status = status
        self.message = message
