"""The one error that users see."""


class UserError(Exception):
    """A mistake or a condition that the user can fix. The message gives the cause and the fix."""
