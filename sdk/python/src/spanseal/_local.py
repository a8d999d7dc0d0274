"""The client that runs the spanseal command."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._client import Choice, Client, Corpus, Part, RunName, choose, finished
from ._errors import IntegrityError, RequestError, RunFailedError, SpansealError, UnavailableError
from ._json import decode, encode
from ._models import Audit, ProblemSpec, Run

StrPath = str | os.PathLike[str]

_FILES = {"trace": "trace.jsonl", "manifest": "manifest.json"}
_ERRORS = {1: RequestError, 2: IntegrityError}  # by exit status
_SECONDS_TO_SEAL = 10


@dataclass(frozen=True)
class _Audits:
    runs: tuple[Audit, ...]


@dataclass(frozen=True)
class _Plan:
    spec_id: str


@dataclass(frozen=True)
class _BatchLine:
    """Only a spec that has no run has these."""

    line: int | None = None
    error: str = ""
    hint: str | None = None


class Local(Client):
    """Runs `binary`, or else $SPANSEAL_BIN, or else the spanseal on PATH.

    The command runs in the folder `project`, where it finds spanseal.yaml and
    keeps `artifacts`. A `str` is read there, as a name or a path; a `Path` counts
    from this process's own folder. `timeout` is in seconds, for each command.
    """

    def __init__(
        self,
        binary: StrPath | None = None,
        *,
        project: StrPath | None = None,
        artifacts_dir: StrPath | None = None,
        timeout: float | None = None,
    ) -> None:
        wanted = os.fspath(binary or os.environ.get("SPANSEAL_BIN") or "spanseal")
        found = shutil.which(wanted)
        if found is None:
            raise UnavailableError(
                f"there is no program {wanted!r}", "put spanseal on PATH, or set SPANSEAL_BIN to its path"
            )
        self._binary = os.path.abspath(found)
        self._project = os.path.abspath(project or os.curdir)
        if not os.path.isdir(self._project):
            raise RequestError(f"{self._project} is no folder", "give as project the folder of spanseal.yaml")
        self._artifacts_dir = _flags("artifacts-dir", artifacts_dir)
        self._timeout = timeout

    def spec_id(self, spec: ProblemSpec) -> str:
        """Check a spec and return its content id, without running it."""
        # No corpus is read, but a project that has several wants one named.
        with _choosing(Choice(None, (), None, None)) as flags:
            return decode(
                _Plan, self._command("plan", "--json", "--spec=-", *flags, stdin=encode(spec))
            ).spec_id

    def batch(
        self,
        specs: Iterable[ProblemSpec | str],
        *,
        corpus: Corpus | None = None,
        preset: str | None = None,
        seed: int | None = None,
    ) -> tuple[Run | SpansealError, ...]:
        """Answer many specs or questions in one process, on one snapshot of the corpus.

        The results are in order. Where `run` would raise, the error stands in
        the run's place, so that one bad spec costs none of the others.
        """
        if isinstance(specs, str):
            raise RequestError("specs is one question", "pass a list of them, or use ask")
        written = [_line(spec) for spec in specs]
        lines = [line for line in written if isinstance(line, bytes)]
        results: list[bytes] = []
        if lines:
            with _choosing(choose(corpus, preset, seed)) as flags:
                results = self._command("batch", "--json", *flags, "-", stdin=b"".join(lines)).splitlines()
        if len(results) != len(lines):
            raise UnavailableError(f"spanseal batch ended after {len(results)} of {len(lines)} specs")
        runs = map(_batched, results)
        return tuple(next(runs) if isinstance(line, bytes) else line for line in written)

    def verify(self, run: RunName, *, pins: Iterable[StrPath] = (), keys: Iterable[StrPath] = ()) -> Audit:
        """Check a run. It must match one of the locks in `pins`, and be signed by one of `keys`."""
        return self._audit(["verify"], run, pins, keys)

    def replay(
        self,
        run: RunName,
        *,
        frozen: bool = False,
        pins: Iterable[StrPath] = (),
        keys: Iterable[StrPath] = (),
    ) -> Audit:
        """Verify a run as `verify` does, then make it again offline and compare."""
        return self._audit(["replay", "--frozen"] if frozen else ["replay"], run, pins, keys)

    def show(self, run: RunName) -> Run:
        return decode(Run, self._command("show", "--json", "--", _name(run)))

    def _run(self, spec: ProblemSpec, choice: Choice) -> Run:
        with _choosing(choice) as flags:
            return decode(Run, self._command("run", "--json", "--spec=-", *flags, stdin=encode(spec)))

    def _check(self, request: Mapping[str, Any], choice: Choice) -> Run:
        with _choosing(choice) as flags:
            result = _batched(self._command("check", "--json", *flags, "-", stdin=encode(request)))
        if isinstance(result, SpansealError):
            raise result
        return result

    def _search(self, query: str, top_k: int | None, choice: Choice) -> Run:
        if top_k == 0:  # the command refuses it too, but by the name of its flag
            raise RequestError("top_k is 0", "ask for at least 1 passage, or leave it out")
        with _choosing(choice) as flags:
            return decode(
                Run, self._command("search", "--json", *flags, *_flags("top-k", top_k), "--", query)
            )

    def _read(self, run: RunName, part: Part) -> bytes:
        if part == "report":
            return self._command("report", "--output=-", "--", _name(run))
        folder = Path(self._project, self.show(run).run_dir or "")
        if not folder.is_dir():
            raise RequestError(
                f"{folder} is an export, not a run's folder", "unzip it, and name a run within"
            )
        return (folder / _FILES[part]).read_bytes()

    def _audit(
        self, command: list[str], run: RunName, pins: Iterable[StrPath], keys: Iterable[StrPath]
    ) -> Audit:
        if isinstance(pins, str) or isinstance(keys, str):
            raise RequestError("pins and keys are lists of files", 'write pins=["spanseal.lock"]')
        flags = [*_flags("pin", *pins), *_flags("key", *keys)]
        audits = decode(_Audits, self._command(*command, "--json", *flags, "--", _name(run))).runs
        if len(audits) != 1:
            raise RequestError(f"{_name(run)} holds {len(audits)} runs", "name one; in an export, as FILE#ID")
        return audits[0]

    def _command(self, name: str, *arguments: str, stdin: bytes = b"") -> bytes:
        """Return what a command printed. One that failed but has a result says more in that."""
        try:
            process = subprocess.Popen(
                [self._binary, name, *self._artifacts_dir, *arguments],
                cwd=self._project,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except ValueError as error:
            raise RequestError(f"this cannot be passed to a command: {error}") from error
        except OSError as error:
            raise UnavailableError(f"spanseal could not be started: {error}") from error
        with process:
            try:
                output, messages = process.communicate(stdin, self._timeout)
            except subprocess.TimeoutExpired:
                raise UnavailableError(
                    f"spanseal {name} took more than {self._timeout} s", "give Local a longer timeout"
                ) from None
            finally:
                _stop(process)
        if process.returncode == 0 or (output and "--json" in arguments):
            return output
        raise _complaint(process.returncode, messages.decode(errors="replace"))


def _line(spec: ProblemSpec | str) -> bytes | RequestError:
    try:
        return encode(ProblemSpec(spec) if isinstance(spec, str) else spec) + b"\n"
    except RequestError as error:
        return error


def _batched(line: bytes) -> Run | SpansealError:
    if (not_run := decode(_BatchLine, line)).line is not None:
        return RequestError(not_run.error, not_run.hint)
    try:
        return finished(decode(Run, line))
    except RunFailedError as error:
        return error


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End a command that is still going, and let it seal its run first."""
    if process.poll() is None:
        process.terminate()
        try:
            process.communicate(timeout=_SECONDS_TO_SEAL)
        except subprocess.TimeoutExpired:
            process.kill()


def _complaint(status: int, messages: str) -> SpansealError:
    def marked(mark: str) -> str:
        return "\n".join(line.removeprefix(mark) for line in messages.split("\n") if line.startswith(mark))

    if status in _ERRORS and marked("error: "):
        # "-" is the command's name for a spec on standard input.
        return _ERRORS[status](marked("error: ").removeprefix("-: "), marked("hint: ") or None)
    return UnavailableError(f"spanseal ended with status {status}: {messages[:2000].strip()}")


@contextlib.contextmanager
def _choosing(choice: Choice) -> Iterator[list[str]]:
    flags = [*_flags("preset", choice.preset), *_flags("seed", choice.seed)]
    if choice.documents is None:
        yield [*flags, *_flags("corpus", choice.corpus)]
        return
    with tempfile.TemporaryDirectory(prefix="spanseal-") as folder:
        # The file's name is recorded, so it must not vary.
        path = Path(folder, "documents.jsonl")
        with path.open("wb") as file:
            file.writelines(encode(document) + b"\n" for document in choice.documents)
        yield [*flags, *_flags("corpus", path)]


def _flags(name: str, *values: StrPath | int | None) -> list[str]:
    """Join each value to its flag, so that none can be taken for another."""
    return [f"--{name}={_argument(value)}" for value in values if value is not None]


def _argument(value: StrPath | int) -> str:
    return os.path.abspath(value) if isinstance(value, os.PathLike) else str(value)


def _name(run: RunName) -> str:
    if isinstance(run, Run):
        return str(run.run_dir or run.run_id)
    return _argument(run)
