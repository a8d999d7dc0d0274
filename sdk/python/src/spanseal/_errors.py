"""What can go wrong, sorted by what the caller can do about it."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._models import Run


class SpansealError(Exception):
    """The base of this package's errors.

    `hint` says what to do, where that is known. `code` is a server's name for
    the problem, and `retry_after` the seconds for which it asks you to wait.
    """

    def __init__(
        self,
        message: str,
        hint: str | None = None,
        *,
        code: str | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(message)
        self.message, self.hint, self.code, self.retry_after = message, hint, code, retry_after

    def __str__(self) -> str:
        return f"{self.message}\nhint: {self.hint}" if self.hint else self.message


class RequestError(SpansealError):
    """The request was refused: a bad spec, an unknown run, a wrong token."""


class UnavailableError(SpansealError):
    """The command or the server is missing, busy or too slow."""


class IntegrityError(SpansealError):
    """A record is damaged, or a module differs from its pin."""


class RunFailedError(SpansealError):
    """A run failed or was interrupted. It is sealed all the same, as `run`."""

    def __init__(self, run: Run) -> None:
        causes = "".join(f"; {finding.message}" for finding in run.findings if finding.severity == "blocking")
        super().__init__(f"the run ended as {run.outcome}{causes}", f"`spanseal show {run.run_id}` has more")
        self.run = run

    def __reduce__(self) -> tuple[type[RunFailedError], tuple[Run]]:
        return type(self), (self.run,)
