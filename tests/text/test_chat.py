import logging
import socket
import threading
import traceback

import pytest

from gatcaru.chat import ChatClient, ChatError, Reply
from gatcaru.errors import DownloadError, SetupError
from tests.text.server import completion, serving

KEY = "sk-very-secret-key"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between tries, which are recorded instead of waited."""
    asked = []
    monkeypatch.setenv("GATCARU_API_KEY", KEY)
    monkeypatch.setattr("urllib3.util.retry.time.sleep", asked.append)
    return asked


def ask(url, **options):
    return ChatClient(url, **options).ask([{"role": "user", "content": "Hi"}], max_tokens=9)


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_it_asks_the_named_model_with_the_key(path):
    with serving(completion(" Hello. ")) as server:
        assert ask(f"{server.url.removesuffix('/v1')}{path}#org/model:7b") == Reply("Hello.")
    (request,) = server.requests
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "org/model:7b")
    assert request.headers["Authorization"] == f"Bearer {KEY}"


def test_openais_key_goes_to_no_other_server(monkeypatch):
    monkeypatch.delenv("GATCARU_API_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with serving(completion("Hello.")) as server:
        ask(f"{server.url}#m")
    assert "Authorization" not in server.requests[0].headers


def test_a_servers_only_model_needs_no_name():
    with serving((200, {"data": [{"id": "tiny"}]}, {}), completion("Hello.")) as server:
        ask(server.url)
    assert server.requests[1].body["model"] == "tiny"
    with (
        serving((200, {"data": [{"id": "tiny"}, {"id": "big"}]}, {})) as server,
        pytest.raises(ChatError, match=r"tiny, big.*#MODEL"),
    ):
        ask(server.url)


def test_a_rate_limit_is_waited_out_but_not_for_ever(waits):
    limit = (429, b"", {"Retry-After": "3600"})
    with serving(limit, completion("Hello.")) as server:
        assert ask(f"{server.url}#m").text == "Hello." and waits == [20]
    with serving(limit) as server, pytest.raises(ChatError, match="limiting requests"):
        ask(f"{server.url}#m")
    assert len(server.requests) == 4


def test_a_redirect_is_not_followed():
    with (
        serving(completion("Hello.")) as other,
        serving((307, b"", {"Location": f"{other.url}/chat/completions"})) as server,
        pytest.raises(ChatError, match="redirects"),
    ):
        ask(f"{server.url}#m")
    assert other.requests == []


def test_a_local_server_is_not_reached_through_a_proxy(monkeypatch):
    with serving(completion("Proxy.")) as proxy, serving(completion("Server.")) as server:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert ask(f"{server.url}#m").text == "Server."


@pytest.mark.parametrize(
    "reply",
    [
        (200, b"<html>", {}),
        (200, [], {}),
        (200, {"choices": []}, {}),
        (200, {"choices": [{"message": {"content": 5}}]}, {}),
        (200, b"{", {"Content-Length": 50}),
        (200, b" " * 5_000_000, {}),
        completion(None),
        (401, {"error": f"Wrong key {KEY[:10]}..."}, {}),
        (500, {"error": f"{'x' * 180}\n{KEY}"}, {}),
    ],
)
def test_a_bad_reply_is_one_line_without_the_key(reply, caplog):
    caplog.set_level(logging.DEBUG)
    with serving(reply) as server, pytest.raises(DownloadError) as caught:
        ask(f"{server.url}#m")
    assert str(caught.value).startswith(server.url) and "\n" not in str(caught.value)
    assert KEY[:6] not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_a_silent_server_is_waited_for_once():
    over = threading.Event()
    with serving(lambda _: over.wait() and completion("Late.")) as server:
        with pytest.raises(ChatError, match=r"no answer in 0\.2 s"):
            ask(f"{server.url}#m", timeout_s=0.2)
        over.set()
    assert len(server.requests) <= 1


def test_a_server_that_is_not_running_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ChatError, match="could not be reached"):
            ask(f"http://127.0.0.1:{unused.getsockname()[1]}")


def test_no_secret_is_in_a_name_or_an_answer():
    with serving(completion(f"Your key is {KEY}.")) as server:
        url = f"{server.url}?token=a-long-token#m"
        assert ChatClient(url).name == f"{server.url}#m" and ask(url).text == "Your key is ***."
        assert server.requests[0].path.endswith("?token=a-long-token")
        with pytest.raises(SetupError) as caught:
            ChatClient(server.url.replace("//", "//ann:hunter2@"))
    assert "hunter2" not in str(caught.value)


def test_a_reasoning_model_gets_room_and_its_thoughts_are_left_out():
    refusal = (400, {"error": "Use 'max_completion_tokens' instead."}, {})
    replies = completion("<think>Hm", "length"), refusal, completion("<think>Hm</think>\nHello.")
    with serving(*replies) as server:
        assert ask(f"{server.url}#m").text == "Hello."
    assert server.requests[2].body["max_completion_tokens"] > 1000
