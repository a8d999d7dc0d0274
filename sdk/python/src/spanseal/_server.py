"""The client of `spanseal serve`."""

from __future__ import annotations

import contextlib
import http.client
import ipaddress
import os
import ssl
import urllib.parse
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ._client import Choice, Client, Part, RunName
from ._errors import IntegrityError, RequestError, SpansealError, UnavailableError
from ._json import decode, encode
from ._models import Audit, ProblemSpec, Run


@dataclass(frozen=True)
class _Problem:
    detail: str
    code: str | None = None
    hint: str | None = None


class Server(Client):
    """Calls the server at `url`, with `token` or else $SPANSEAL_TOKEN.

    The token goes to that address alone: no redirect is followed and no proxy
    is used. Plain HTTP to another machine needs `allow_http`. `tls` may name the
    authorities to trust, and `timeout` bounds each wait, in seconds.
    """

    def __init__(
        self,
        url: str,
        token: str | None = None,
        *,
        timeout: float | None = 600,
        tls: ssl.SSLContext | None = None,
        allow_http: bool = False,
    ) -> None:
        self._address = _parse_address(url)
        if self._address.scheme == "http" and not (allow_http or _is_loopback(self._address.hostname or "")):
            raise RequestError(
                f"the token and the documents would go to {self._address.netloc} in the clear",
                "use https, or pass allow_http=True on a network that you trust",
            )
        self._token = (os.environ.get("SPANSEAL_TOKEN", "") if token is None else token).strip()
        if not self._token or not all("!" <= character <= "~" for character in self._token):
            raise RequestError(
                "the token is missing, or is not printable ASCII", "pass the server's, or set SPANSEAL_TOKEN"
            )
        if tls is None and self._address.scheme == "https":
            tls = ssl.create_default_context()
        self._timeout, self._tls = timeout, tls

    def verify(self, run: RunName) -> Audit:
        return decode(Audit, self._request(_path(run) + "/verify", {}))

    def replay(self, run: RunName, *, frozen: bool = False) -> Audit:
        return decode(Audit, self._request(_path(run) + "/replay", {"frozen": frozen}))

    def show(self, run: RunName) -> Run:
        return decode(Run, self._request(_path(run)))

    def _run(self, spec: ProblemSpec, choice: Choice) -> Run:
        return decode(Run, self._request("/v1/runs", {"spec": spec, **_members(choice)}))

    def _check(self, request: Mapping[str, Any], choice: Choice) -> Run:
        return decode(Run, self._request("/v1/checks", {**request, **_members(choice)}))

    def _search(self, query: str, top_k: int | None, choice: Choice) -> Run:
        return decode(
            Run, self._request("/v1/searches", {"query": query, "top_k": top_k, **_members(choice)})
        )

    def _read(self, run: RunName, part: Part) -> bytes:
        return self._request(f"{_path(run)}/{part}")

    def _request(self, path: str, members: dict[str, Any] | None = None) -> bytes:
        """GET a path, or POST the members that are not None."""
        method, body, headers = "GET", None, {"Authorization": f"Bearer {self._token}"}
        if members is not None:
            method, headers["Content-Type"] = "POST", "application/json"
            body = encode({name: value for name, value in members.items() if value is not None})
        try:
            with contextlib.closing(self._connection()) as connection:
                connection.connect()
                # A server may refuse a body, and hang up, before all of it is sent.
                with contextlib.suppress(ConnectionError, ssl.SSLEOFError):
                    connection.request(method, self._address.path.rstrip("/") + path, body, headers)
                response = connection.getresponse()
                content = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise UnavailableError(
                f"{self._address.netloc}: {error}",
                "check that `spanseal serve` is running there, and that its certificate is trusted",
            ) from error
        if response.status != http.HTTPStatus.OK:
            raise _refusal(response, content)
        return content

    def _connection(self) -> http.client.HTTPConnection:
        if self._address.scheme == "https":
            return http.client.HTTPSConnection(self._address.netloc, timeout=self._timeout, context=self._tls)
        return http.client.HTTPConnection(self._address.netloc, timeout=self._timeout)


def _parse_address(url: str) -> urllib.parse.SplitResult:
    with contextlib.suppress(ValueError):
        address = urllib.parse.urlsplit(url)
        plain = "@" not in address.netloc and not address.query and not address.fragment
        if address.scheme in ("http", "https") and address.hostname and address.port != 0 and plain:
            return address
    # The URL is not repeated, since it may hold the token.
    raise RequestError("the server's URL is malformed", "write https://HOST:PORT, and pass the token apart")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _members(choice: Choice) -> dict[str, Any]:
    if isinstance(choice.corpus, os.PathLike):
        raise RequestError("a server reads no path of yours", "name one of its corpora, or pass documents")
    return {
        "corpus": choice.corpus,
        "documents": choice.documents,
        "preset": choice.preset,
        "seed": choice.seed,
    }


def _path(run: RunName) -> str:
    run_id = run.run_id if isinstance(run, Run) else os.fspath(run)
    if not run_id.strip("."):
        # In a URL these would name another route.
        raise RequestError(f"{run_id!r} is not a run's id", "pass a Run, or its run_id")
    return "/v1/runs/" + urllib.parse.quote(run_id, safe="")


def _refusal(response: http.client.HTTPResponse, content: bytes) -> SpansealError:
    problem = _Problem(f"the server answered {response.status} {response.reason}")
    if response.getheader("Location"):
        problem = _Problem(
            problem.detail, "redirect", "no redirect is followed; give the server's own address"
        )
    elif response.headers.get_content_type() == "application/problem+json":
        problem = decode(_Problem, content)
    error: type[SpansealError] = RequestError
    if problem.code == "damaged":
        error = IntegrityError
    elif response.status == http.HTTPStatus.TOO_MANY_REQUESTS or response.status >= 500:
        error = UnavailableError
    wait = response.getheader("Retry-After", "")
    return error(
        problem.detail, problem.hint, code=problem.code, retry_after=int(wait) if wait.isdecimal() else None
    )
