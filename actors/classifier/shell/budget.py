"""A bound on the work that one request can cause, counted in steps so that replay agrees."""

STEPS = 100_000  # A step takes about two microseconds. A long real command takes a few thousand.
COMMAND_STEPS = 15
PATH_STEPS = 20


class OutOfBudget(Exception):
    pass


class Budget:
    def __init__(self) -> None:
        self._left = STEPS

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise OutOfBudget
