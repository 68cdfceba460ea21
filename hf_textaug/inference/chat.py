"""Replies from a chat model: a local one, or one behind an OpenAI-compatible server. Each is asked for once."""

import json
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..cache import KeyValueCache
from ..errors import TextAugError
from ..storage import digest
from .checkpoint import Checkpoint
from .generation import generate

KEY_VARIABLE = "HF_TEXTAUG_API_KEY"
ATTEMPTS, FIRST_PAUSE, LONGEST_PAUSE, TIMEOUT = 4, 1.0, 60.0, 120.0  # the last three in seconds
_BUSY = (408, 409, 425, 429, 500, 502, 503, 504)
_CHUNK = 64  # replies that are generated at once, and then written to the cache


class Request(NamedTuple):
    messages: list[dict[str, str]]
    seed: int
    most_tokens: int


@dataclass(frozen=True)
class Chat:
    """`model` is a name that the server at `base_url` knows or, without one, a checkpoint that runs here."""

    model: Checkpoint | str
    base_url: str | None
    temperature: float
    workers: int

    def replies(self, requests: Sequence[Request]) -> list[str]:
        """An empty reply stands for one that was refused or cut off."""
        keys = [json.dumps(request) for request in requests]
        name = digest(
            self.base_url,
            self.model if self.base_url else Checkpoint.load(self.model).digest,
            self.temperature,
        )
        cache = KeyValueCache("replies", name)

        def compute(chunk: list[str]) -> list[bytes]:
            asked = [Request(*json.loads(key)) for key in chunk]
            found = self._served(asked, cache) if self.base_url else self._generated(asked)
            return [reply.encode(errors="replace") for reply in found]

        stored = cache.get_or_compute(sorted(keys), compute, _CHUNK)  # so that chats that begin alike meet
        return [stored[key].decode() for key in keys]

    def _generated(self, requests: list[Request]) -> list[str]:
        checkpoint = Checkpoint.load(self.model)
        if not checkpoint.tokenizer().chat_template:
            raise TextAugError(
                f"{checkpoint} is no chat model: it has no chat template. Name an instruction-tuned one."
            )
        chats, seeds, limits = zip(*requests, strict=True)
        return generate(checkpoint, chats, seeds, limits, self.temperature)

    def _served(self, requests: list[Request], cache: KeyValueCache) -> list[str]:
        from huggingface_hub import InferenceClient

        # Without a key of its own, the client would send the user's Hub token to this server.
        client = InferenceClient(
            base_url=self.base_url, api_key=os.environ.get(KEY_VARIABLE) or "none", timeout=TIMEOUT
        )

        def reply(request: Request) -> str:
            text = self._asked(client, request)
            cache.put({json.dumps(request): text.encode(errors="replace")})  # it may have cost money
            return text

        with ThreadPoolExecutor(self.workers) as pool:
            try:
                return list(pool.map(reply, requests))
            finally:
                pool.shutdown(cancel_futures=True)

    def _asked(self, client: Any, request: Request) -> str:
        server = urlsplit(self.base_url or "").netloc
        for attempt in range(ATTEMPTS):
            try:
                choice = client.chat_completion(
                    request.messages,
                    model=str(self.model),
                    max_tokens=request.most_tokens,
                    temperature=self.temperature,
                    seed=request.seed,
                ).choices[0]
                return (choice.message.content or "") if choice.finish_reason in ("stop", "eos_token") else ""
            except (
                Exception
            ) as error:  # the network's errors are those of an HTTP library that differs by release
                # The server's own words may quote the key, so only the status is passed on.
                response = getattr(error, "response", None)
                fault = type(error).__name__ if response is None else f"status {response.status_code}"
                if response is not None and response.status_code not in _BUSY:
                    raise TextAugError(
                        f"The server {server} refused the request ({fault}). Check base_url, the model's name and "
                        f"the key in {KEY_VARIABLE}."
                    ) from None
                wanted = "" if response is None else response.headers.get("Retry-After", "")
            if attempt < ATTEMPTS - 1:
                time.sleep(
                    min(float(wanted) if wanted.isdecimal() else FIRST_PAUSE * 2**attempt, LONGEST_PAUSE)
                )
        raise TextAugError(
            f"The server {server} gave no reply in {ATTEMPTS} attempts ({fault}). Try again later, or with fewer "
            "workers; the replies so far are kept."
        )
