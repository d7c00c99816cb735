"""The errors that valuebench raises on purpose."""


class ValuebenchError(Exception):
    """A fault that the user can mend. The command prints it without a traceback."""


class GameError(ValuebenchError):
    """A game or a policy broke the contract during play."""


class TableError(ValuebenchError):
    """A replay table cannot be read, or cannot give a ceiling."""


class RunError(ValuebenchError):
    """A run folder cannot be used."""
