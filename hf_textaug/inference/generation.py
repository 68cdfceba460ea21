"""Replies of a local chat model to many chats at once. Chats that begin alike have that beginning read once."""

import inspect
import math
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from .checkpoint import Checkpoint
from .encoder import BATCH_TOKENS
from .translator import seeded_sampler

Messages = list[dict[str, str]]
# The prompts of one round are at most so many batches of tokens. More would outgrow a CPU's cache.
_HELD_BATCHES = 11


def generate(
    checkpoint: Checkpoint,
    chats: Sequence[Messages],
    seeds: Sequence[int],
    limits: Sequence[int],
    temperature: float,
) -> list[str]:
    """A reply that does not end within its limit of tokens is empty."""
    model, tokenizer = checkpoint.model("AutoModelForCausalLM"), checkpoint.tokenizer()
    prompts = tokenizer.apply_chat_template(list(chats), add_generation_prompt=True)["input_ids"]
    size = max(1, _HELD_BATCHES * BATCH_TOKENS[model.device.type] // max(map(len, prompts)))
    replies = []
    for rows in np.array_split(range(len(chats)), math.ceil(len(chats) / size)):
        some = slice(rows[0], rows[-1] + 1)
        replies += _replies(
            model, tokenizer, chats[some], prompts[some], seeds[some], limits[some], temperature
        )
    return replies


def _replies(
    model: Any,
    tokenizer: Any,
    chats: Sequence[Messages],
    prompts: list[list[int]],
    seeds: Sequence[int],
    limits: Sequence[int],
    temperature: float,
) -> list[str]:
    import torch

    ending = model.generation_config.eos_token_id
    ends = {tokenizer.eos_token_id, *(ending if isinstance(ending, list) else [ending])}
    groups: dict[str, list[int]] = {}
    for row, chat in enumerate(chats):
        groups.setdefault(repr(chat[:-1]), []).append(row)
    beginnings = [_common_start([prompts[row][:-1] for row in rows]) for rows in groups.values()]
    going = [row for rows in groups.values() for row in rows]
    owners = [group for group, rows in enumerate(groups.values()) for _ in rows]
    replies, written = [""] * len(chats), [list[int]() for _ in chats]
    samplers = [seeded_sampler([seed], temperature) for seed in seeds]

    with torch.inference_mode():
        reader = _Reader(model)
        reader.read(beginnings)
        reader.keep(owners)
        reader.read([prompts[row][len(beginnings[own]) : -1] for row, own in zip(going, owners, strict=True)])
        scores = reader.scores_after([prompts[row][-1] for row in going])
        while True:
            unfinished = []
            for place, row in enumerate(going):
                own = scores[place : place + 1]
                token = int((samplers[row](None, own) if temperature else own).argmax())
                written[row].append(token)
                if token in ends:
                    replies[row] = tokenizer.decode(written[row], skip_special_tokens=True)
                elif len(written[row]) < limits[row]:
                    unfinished.append(place)
            if not unfinished:
                return replies
            if len(unfinished) < len(going):
                reader.keep(unfinished)
                going = [going[place] for place in unfinished]
            scores = reader.scores_after([written[row][-1] for row in going])


def _common_start(rows: list[list[int]]) -> list[int]:
    return [ids[0] for ids in takewhile(lambda ids: len(set(ids)) == 1, zip(*rows, strict=False))]


class _Reader:
    """A model with what it has read so far in each row of a batch."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.cache: Any = None
        self.mask: Any = None
        renamed = "cache" in inspect.signature(model.forward).parameters  # in later releases of transformers
        self.cache_name = "cache" if renamed else "past_key_values"

    def read(self, rows: Sequence[Sequence[int]]) -> None:
        """These tokens follow in each row. The output layer is not run on them."""
        import torch

        if self.mask is not None and not any(rows):
            return
        width, device = max(1, *map(len, rows)), self.model.device
        ids = torch.tensor([[0] * (width - len(row)) + list(row) for row in rows], device=device)
        mask = torch.tensor([[0] * (width - len(row)) + [1] * len(row) for row in rows], device=device)
        step = max(1, BATCH_TOKENS[device.type] // len(rows))
        for some, shown in zip(ids.split(step, 1), mask.split(step, 1), strict=True):
            self._run(self.model.base_model, some, shown)

    def scores_after(self, tokens: list[int]) -> Any:
        """Read one more token in each row, and give the scores of the next."""
        ids = self.mask.new_tensor(tokens)[:, None]
        return self._run(self.model, ids, ids.new_ones(ids.shape)).logits[:, 0].float()

    def _run(self, network: Any, ids: Any, mask: Any) -> Any:
        import torch

        self.mask = mask if self.mask is None else torch.cat([self.mask, mask], 1)
        places = (self.mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :]
        cache = {self.cache_name: self.cache}
        output = network(
            input_ids=ids, attention_mask=self.mask, position_ids=places, use_cache=True, **cache
        )
        self.cache = getattr(output, self.cache_name)
        return output

    def keep(self, rows: list[int]) -> None:
        """Go on with these rows only. One may be named several times."""
        chosen = self.mask.new_tensor(rows)
        self.cache.reorder_cache(chosen)
        self.mask = self.mask[chosen]
