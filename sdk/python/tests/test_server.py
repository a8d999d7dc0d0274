"""What is particular to a server."""

from __future__ import annotations

import pytest
from conftest import TOKEN, Site, stubbed

import spanseal


def test_the_token(served: Site, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SPANSEAL_TOKEN", TOKEN)
    assert spanseal.Server(served.url + "/").search("receipts").hits
    with pytest.raises(spanseal.RequestError) as refusal:
        spanseal.Server(served.url, "wrong").search("receipts")
    assert refusal.value.code == "unauthorized"
    for url, token in (served.url, "hunter\n2"), (served.url.replace("//", "//me:hunter2@"), TOKEN):
        with pytest.raises(spanseal.RequestError) as refusal:
            spanseal.Server(url, token)
        assert "hunter" not in str(refusal.value)


def test_plain_http_to_another_machine_is_refused_without_connecting() -> None:
    with pytest.raises(spanseal.RequestError, match="in the clear"):
        spanseal.Server("http://spanseal.invalid", TOKEN)


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_the_token_follows_no_redirect_and_no_proxy(status: int, monkeypatch: pytest.MonkeyPatch) -> None:
    with stubbed() as first, stubbed() as other:
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "")
        first.status, first.headers = status, {"Location": other.url}
        client = spanseal.Server(first.url, TOKEN)
        for request in client.ask, client.show:
            with pytest.raises(spanseal.RequestError, match="no redirect is followed"):
                request("anything")
        assert [TOKEN in headers for headers in first.seen] == [True, True]
        assert not other.seen


def test_refusals(served: Site) -> None:
    for name in "", "..":
        with pytest.raises(spanseal.RequestError, match="not a run's id"):
            served.client.verify(name)
    with pytest.raises(spanseal.RequestError, match="reads no path"):
        served.client.ask("Why?", corpus=served.project / "documents")
    with pytest.raises(spanseal.RequestError, match="corpus_path"):
        served.client.run(spanseal.ProblemSpec("Why?", {"corpus_path": "documents"}))
    with pytest.raises(spanseal.RequestError) as refusal:
        served.client.ask("Why?", corpus=[spanseal.Document("a", "words " * 4_000_000)])
    assert "too_large" in (refusal.value.code or "")


def test_a_server_that_is_busy_or_is_something_else() -> None:
    with stubbed() as stub:
        client = spanseal.Server(stub.url, TOKEN)
        stub.status, stub.headers = 429, {"Retry-After": "3"}
        with pytest.raises(spanseal.UnavailableError) as busy:
            client.ask("Why?")
        assert busy.value.retry_after == 3
        for body in b"<html>", b"null", b"[]", b"{}":
            stub.status, stub.body = 200, body
            with pytest.raises(spanseal.UnavailableError, match="cannot be read"):
                client.ask("Why?")
    with pytest.raises(spanseal.UnavailableError, match="spanseal serve"):
        client.ask("Why?")
