"""A client for OpenAI-compatible chat servers, such as Ollama, llama.cpp, vLLM and hosted ones."""

import json
import os
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urlsplit

from gatcaru.errors import DownloadError, SetupError

KEY_VARIABLE = "GATCARU_API_KEY"

Message = Mapping[str, Any]
"""A `role` and a `content`, which is a text or a list of text and image parts."""

_CONNECT_S = 10
_RETRIES = 3
_LONGEST_WAIT_S = 20
_LARGEST_REPLY_BYTES = 4_000_000
_THINKING_TOKENS = 4000
_THOUGHTS = re.compile(r"^.*</think>|<think>.*$", re.DOTALL)


class ChatError(DownloadError):
    """A language model gave no usable answer. That costs its words, but not the cut."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        """The HTTP status, if a server refused the request."""


@dataclass(frozen=True)
class Reply:
    """A language model's answer."""

    text: str
    finished: bool = True
    """False if the limit on tokens cut it off."""


def is_url(name: str) -> bool:
    """Whether a model's name is the address of a server."""
    return name.lower().startswith(("http://", "https://"))


def without_thoughts(text: str) -> str:
    """An answer without the reasoning that some models write before it."""
    return _THOUGHTS.sub("", text).strip()


class ChatClient:
    """One model on an OpenAI-compatible server. Nothing is sent before the first question.

    The key is read from `GATCARU_API_KEY`; for OpenAI's own server, also from `OPENAI_API_KEY`.

    Args:
        url: The server's base URL, then `#` and the model's name if it has several models.
        timeout_s: How long one answer may take.

    Example:
        >>> client = ChatClient("http://localhost:11434/v1#llama3.2")
        >>> client.ask([{"role": "user", "content": "Hello"}], max_tokens=20).text
    """

    def __init__(self, url: str, *, timeout_s: float = 300) -> None:
        try:
            parts = urlsplit(url)
            valid = parts.hostname and parts.port != 0 and "@" not in parts.netloc
        except ValueError:
            valid = False
        if not valid:  # The URL is not repeated, since it may hold a password.
            raise SetupError(
                "A model's URL must look like http://localhost:11434/v1#MODEL, without a "
                f"password. Put the key in {KEY_VARIABLE}."
            )
        path = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path[1:] else "/v1"
        self._base = f"{parts.scheme}://{parts.netloc}{path}"
        self._parts, self._timeout_s = parts, timeout_s
        self.name = self._base + (parts.fragment and f"#{parts.fragment}")
        """The URL without its query, which may hold a secret. It is safe to store and to show."""

    def ask(self, messages: Sequence[Message], *, max_tokens: int) -> Reply:
        """Get the model's answer to a conversation.

        Args:
            messages: The conversation, in OpenAI's format.
            max_tokens: The length of the longest answer that is of use.

        Returns:
            The answer, which is never empty.

        Raises:
            ChatError: The server was unreachable, too slow or too busy, or it gave a bad reply.
        """
        reply = self._complete(messages, max_tokens)
        if not reply.text and not reply.finished:  # A reasoning model spent them all on thinking.
            reply = self._complete(messages, max_tokens + _THINKING_TOKENS)
        if not reply.text:
            raise self._error("gave an empty answer. Try another model.")
        return reply

    def _complete(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        question = {"model": self._model, "messages": list(messages), "stream": False}
        try:
            body = self._send(
                "chat/completions", question | {"max_tokens": max_tokens, "temperature": 0}
            )
        except ChatError as error:  # OpenAI's reasoning models refuse both settings.
            if error.status != 400 or not re.search("max_completion_tok|temperature", str(error)):
                raise
            body = self._send("chat/completions", question | {"max_completion_tokens": max_tokens})
        try:
            choice = body["choices"][0]
            text = without_thoughts(choice["message"].get("content") or "")
        except LookupError, TypeError, AttributeError:
            raise self._error("did not answer with a chat completion. Check the URL.") from None
        text = self._redacted(text).encode(errors="ignore").decode()  # JSON allows half an emoji.
        return Reply(text, choice.get("finish_reason") != "length")

    @cached_property
    def _model(self) -> str:
        if self._parts.fragment:
            return unquote(self._parts.fragment)
        try:
            names = [str(model["id"]) for model in self._send("models")["data"]]
        except (ChatError, LookupError, TypeError) as error:
            if isinstance(error, ChatError) and error.status is None:
                raise
            names = []  # A server of one model may have no list, and then takes any name.
        if len(names) > 1:
            raise self._error(
                f"has {len(names)} models ({', '.join(names[:5])[:200]}). "
                "Name one by ending the URL with #MODEL."
            )
        return names[0] if names else "default"

    def _send(self, route: str, question: Mapping[str, Any] | None = None) -> Any:
        status, content = self._transfer(route, question)
        if status == 200:
            try:
                return json.loads(content)
            except ValueError:
                raise self._error("did not answer in JSON. Check the URL.", status) from None
        if status in (401, 403):  # Such a reply may quote a part of the key.
            cause = f"refused the request. Put a valid key in {KEY_VARIABLE}."
        elif status == 429:
            cause = "is limiting requests. Run the command again later."
        elif 300 <= status < 400:
            cause = "redirects, which is not followed. Give the server's final URL."
        else:
            said = " ".join(self._redacted(content.decode(errors="replace")).split())[:200]
            cause = f"failed ({said or 'no reason given'}). Check the URL and the model's name."
        raise self._error(f"HTTP {status}: the server {cause}", status)

    def _transfer(self, route: str, question: Mapping[str, Any] | None) -> tuple[int, bytes]:
        import requests
        import urllib3

        retry = urllib3.Retry(
            total=_RETRIES,
            connect=0,
            read=False,  # Otherwise a slow server would be waited for four times.
            status_forcelist=(429, 502, 503, 504),
            allowed_methods=None,
            backoff_factor=1,
            retry_after_max=_LONGEST_WAIT_S,
            raise_on_status=False,
        )
        deadline, content = time.monotonic() + self._timeout_s, bytearray()
        try:
            with requests.Session() as session:
                # What is meant for this machine must not go through a proxy.
                session.trust_env = self._parts.hostname not in ("localhost", "127.0.0.1", "::1")
                session.mount(self._base, requests.adapters.HTTPAdapter(max_retries=retry))
                response = session.request(
                    "POST" if question else "GET",
                    f"{self._base}/{route}",
                    params=self._parts.query,
                    json=question,
                    headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                    timeout=(_CONNECT_S, self._timeout_s),
                    allow_redirects=False,
                    stream=True,
                )
                with response:
                    while chunk := response.raw.read1(65536, decode_content=True):
                        content += chunk
                        if len(content) > _LARGEST_REPLY_BYTES or time.monotonic() > deadline:
                            raise self._error("did not finish its answer. Try another model.")
                return response.status_code, bytes(content)
        # The libraries' messages quote the query and the headers, so they are left out.
        except requests.ReadTimeout, urllib3.exceptions.ReadTimeoutError:
            cause = f"gave no answer in {self._timeout_s:g} s. Try a smaller model."
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            cause = f"could not be reached ({type(error).__name__}). Check the URL and the server."
        raise self._error(cause)

    @property
    def _key(self) -> str:
        is_openai = (self._parts.scheme, self._parts.hostname) == ("https", "api.openai.com")
        fallback = os.environ.get("OPENAI_API_KEY", "") if is_openai else ""
        return (os.environ.get(KEY_VARIABLE) or fallback).strip()

    def _redacted(self, text: str) -> str:
        for secret in (self._key, *re.findall("=([^&]*)", self._parts.query)):
            if len(secret) >= 8:  # A shorter one is a placeholder, such as "ollama".
                text = text.replace(secret, "***")
        return text

    def _error(self, cause: str, status: int | None = None) -> ChatError:
        return ChatError(f"{self.name}: {self._redacted(cause)}", status)
