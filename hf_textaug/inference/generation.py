"""Replies of a local chat model to many chats at once. Chats that begin alike have that beginning read once."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from .checkpoint import Checkpoint
from .translator import seeded_sampler

Messages = list[dict[str, str]]


def generate(
    checkpoint: Checkpoint,
    chats: Sequence[Messages],
    seeds: Sequence[int],
    limits: Sequence[int],
    temperature: float,
) -> list[str]:
    """A reply that does not end within its limit of tokens is empty."""
    import torch

    model, tokenizer = checkpoint.model("AutoModelForCausalLM"), checkpoint.tokenizer()
    ending = model.generation_config.eos_token_id
    ends = {tokenizer.eos_token_id, *(ending if isinstance(ending, list) else [ending])}
    prompts = tokenizer.apply_chat_template(list(chats), add_generation_prompt=True)["input_ids"]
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
        scores = reader.read(
            [prompts[row][len(beginnings[own]) :] for row, own in zip(going, owners, strict=True)]
        )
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
            scores = reader.read([written[row][-1:] for row in going])


def _common_start(rows: list[list[int]]) -> list[int]:
    return [ids[0] for ids in takewhile(lambda ids: len(set(ids)) == 1, zip(*rows, strict=False))]


class _Reader:
    """A model with what it has read so far in each row of a batch."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.cache: Any = None
        self.mask: Any = None

    def read(self, rows: Sequence[Sequence[int]]) -> Any:
        """The scores of the token that follows these, in each row."""
        import torch

        width, device = max(1, *map(len, rows)), self.model.device
        ids = torch.tensor([[0] * (width - len(row)) + list(row) for row in rows], device=device)
        mask = torch.tensor([[0] * (width - len(row)) + [1] * len(row) for row in rows], device=device)
        self.mask = mask if self.mask is None else torch.cat([self.mask, mask], 1)
        places = (self.mask.cumsum(1) - 1).clamp(min=0)[:, -width:]
        output = self.model(
            input_ids=ids,
            attention_mask=self.mask,
            position_ids=places,
            past_key_values=self.cache,
            use_cache=True,
            logits_to_keep=1,
        )
        self.cache = output.past_key_values
        return output.logits[:, -1].float()

    def keep(self, rows: list[int]) -> None:
        """Go on with these rows only. One may be named several times."""
        chosen = self.mask.new_tensor(rows)
        self.cache.reorder_cache(chosen)
        self.mask = self.mask[chosen]
