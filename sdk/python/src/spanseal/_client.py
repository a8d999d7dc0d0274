"""What the command and the server have in common."""

from __future__ import annotations

import abc
import dataclasses
import hashlib
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from ._errors import RequestError, RunFailedError
from ._json import FrozenMap, decode
from ._models import Audit, Document, Manifest, ProblemSpec, Run

Corpus = str | os.PathLike[str] | Iterable[Document]
RunName = Run | str | os.PathLike[str]
Part = Literal["trace", "manifest", "report"]


@dataclasses.dataclass(frozen=True)
class Choice:
    """How a run is made. None leaves the choice to the host."""

    corpus: str | os.PathLike[str] | None
    documents: tuple[Document, ...] | None
    preset: str | None
    seed: int | None


class Client(abc.ABC):
    """A way to reach spanseal: `Local` or `Server`. Threads may share one.

    `corpus` is a corpus's name, a path (for `Local`), or the documents
    themselves. A run is named by a `Run` or an id, or for `Local` by a path.
    """

    def ask(
        self,
        question: str,
        *,
        corpus: Corpus | None = None,
        preset: str | None = None,
        seed: int | None = None,
    ) -> Run:
        """Answer a question with exact quotes, or find the evidence insufficient."""
        return self.run(ProblemSpec(question), corpus=corpus, preset=preset, seed=seed)

    def run(
        self,
        spec: ProblemSpec,
        *,
        corpus: Corpus | None = None,
        preset: str | None = None,
        seed: int | None = None,
    ) -> Run:
        """Answer the question in a spec."""
        return finished(self._run(spec, choose(corpus, preset, seed)))

    def check(
        self,
        answer: str,
        sources: Iterable[Document | str] | None = None,
        *,
        question: str = "",
        corpus: Corpus | None = None,
        preset: str | None = None,
        seed: int | None = None,
    ) -> Run:
        """Check each sentence of an answer against its sources, or else against a corpus.

        A mark such as [2] names a source by its place. The run's `verdict` sums up its `claims`.
        """
        request: dict[str, Any] = {"question": question, "answer": answer}
        if isinstance(sources, str):
            raise RequestError("sources is one text", "pass a list of texts or documents")
        if sources is not None:
            request["sources"] = tuple(sources)
            if corpus is not None:
                raise RequestError("there are both sources and a corpus", "pass one of them")
            if not all(isinstance(source, Document | str) for source in request["sources"]):
                raise RequestError("a source is neither text nor a document", "use Document(doc_id, text)")
        return finished(self._check(request, choose(corpus, preset, seed)))

    def search(
        self,
        query: str,
        *,
        corpus: Corpus | None = None,
        top_k: int | None = None,
        preset: str | None = None,
        seed: int | None = None,
    ) -> Run:
        """Find the passages that best match a query. They are the run's `hits`."""
        return finished(self._search(query, top_k, choose(corpus, preset, seed)))

    @abc.abstractmethod
    def verify(self, run: RunName) -> Audit:
        """Check that a run is whole, and that every citation matches its source."""

    @abc.abstractmethod
    def replay(self, run: RunName, *, frozen: bool = False) -> Audit:
        """Verify a run, then make it again offline. `frozen` feeds its recorded results back."""

    @abc.abstractmethod
    def show(self, run: RunName) -> Run:
        """Return a sealed run, whatever its outcome. Like the three below, it verifies it first."""

    def trace(self, run: RunName) -> tuple[Mapping[str, Any], ...]:
        """Return the lines of a run's trace: its header, then its events."""
        return tuple(decode(FrozenMap, line) for line in self._read(run, "trace").splitlines())

    def manifest(self, run: RunName) -> Manifest:
        """Return the digests of a run's files."""
        text = self._read(run, "manifest")
        return Manifest(files=decode(FrozenMap, text)["files"], sha256=hashlib.sha256(text).hexdigest())

    def report(self, run: RunName) -> str:
        """Return a run as one HTML page."""
        return self._read(run, "report").decode()

    @abc.abstractmethod
    def _run(self, spec: ProblemSpec, choice: Choice) -> Run: ...

    @abc.abstractmethod
    def _check(self, request: Mapping[str, Any], choice: Choice) -> Run: ...

    @abc.abstractmethod
    def _search(self, query: str, top_k: int | None, choice: Choice) -> Run: ...

    @abc.abstractmethod
    def _read(self, run: RunName, part: Part) -> bytes: ...


def choose(corpus: Corpus | None, preset: str | None, seed: int | None) -> Choice:
    if corpus == "":
        # The host would take this for no choice, and answer from its default corpus.
        raise RequestError("the corpus's name is empty", "name one, or pass None for the default")
    if corpus is None or isinstance(corpus, str | os.PathLike):
        return Choice(corpus, None, preset, seed)
    documents = tuple(corpus)
    if not all(isinstance(document, Document) for document in documents):
        raise RequestError("the corpus holds something other than documents", "use Document(doc_id, text)")
    return Choice(None, documents, preset, seed)


def finished(run: Run) -> Run:
    """Keep a failure from passing for a lack of evidence: neither has an answer."""
    if run.outcome not in ("answered", "insufficient"):
        raise RunFailedError(run)
    return run
