"""Asking a masked language model what fits at given places of many texts."""

import threading
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..errors import TextAugError
from ..inference.checkpoint import Checkpoint
from ..inference.encoder import batches
from .frequency import WORD, frequencies
from .language import Language, folded

WINDOW = 256  # pieces that the model reads at once; half of them are only context
RAREST = 5e-7  # share of running text; rarer entries of a vocabulary are mostly the beginnings of words
_HOOK = threading.Lock()


class Slot(NamedTuple):
    """Characters `start` to `end` of a text, to be hidden behind `width` masks. An empty range is a gap."""

    text: int
    start: int
    end: int
    width: int = 1
    turn: int = 0  # the slots of one text and turn are masked together, and do not overlap


def predictions(
    checkpoint: Checkpoint, texts: Sequence[str], slots: Sequence[Slot]
) -> Iterator[tuple[int, np.ndarray]]:
    """The number of each slot, with the logits of its masks."""
    import torch

    if not slots:
        return
    model, tokenizer = checkpoint.model("AutoModelForMaskedLM"), checkpoint.tokenizer()
    ids, masks = zip(*_windows(checkpoint, texts, slots), strict=True)
    for rows, inputs in batches(ids, tokenizer.pad_token_id, model.device, own_width=True):
        held = [(row, number, place) for row, window in enumerate(rows) for number, place in masks[window]]
        places = [(row, place + k) for row, number, place in held for k in range(slots[number].width)]
        at = tuple(torch.tensor(places, device=model.device).T)

        def masks_only(module: Any, arguments: Any, output: Any, at: Any = at) -> None:
            # The output layer is a third of the work, and is needed for one position in ten.
            output.last_hidden_state = output.last_hidden_state[at][None]

        with _HOOK, model.base_model.register_forward_hook(masks_only), torch.inference_mode():
            logits = model(**inputs).logits[0].float().cpu().numpy()
        ends = np.cumsum([slots[number].width for _, number, _ in held])
        yield from zip((number for _, number, _ in held), np.split(logits, ends[:-1]), strict=True)


def _windows(
    checkpoint: Checkpoint, texts: Sequence[str], slots: Sequence[Slot]
) -> Iterator[tuple[list[int], list[tuple[int, int]]]]:
    """Masked inputs, each with its slots' numbers and the places of their first masks."""
    tokenizer = checkpoint.tokenizer()
    if tokenizer.mask_token_id is None:
        raise TextAugError(f"{checkpoint} has no mask token. Choose a masked language model, such as BERT.")
    used = sorted({slot.text for slot in slots})
    options = {"add_special_tokens": False, "return_offsets_mapping": True, "verbose": False}
    encoded = tokenizer([texts[text] for text in used], **options)
    pieces = dict(zip(used, encoded["input_ids"], strict=True))
    ends = {
        text: [end for _, end in spans] for text, spans in zip(used, encoded["offset_mapping"], strict=True)
    }
    frame = tokenizer("")["input_ids"]
    room = min(WINDOW, checkpoint.max_tokens() // 4 * 4) - len(frame)
    core = room // 2

    groups = defaultdict(list)
    for number, slot in enumerate(slots):
        lo = bisect_right(ends[slot.text], slot.start)
        hi = max(lo, bisect_left(ends[slot.text], slot.end + 1))
        part = 0 if len(pieces[slot.text]) <= core else lo // core
        groups[slot.text, slot.turn, part].append((lo, hi, number))
    for (text, _, part), members in groups.items():
        done, ids, masks = max(0, part * core - core // 2), [], []
        for lo, hi, number in sorted(members):
            ids += pieces[text][done:lo]
            masks.append((number, len(ids) + 1))
            ids, done = ids + [tokenizer.mask_token_id] * slots[number].width, hi
        ids = (ids + pieces[text][done : (part + 1) * core + core // 2])[:room]
        fitting = [(number, place) for number, place in masks if place + slots[number].width <= room + 1]
        if fitting:
            yield [*frame[:1], *ids, *frame[1:]], fitting


@lru_cache(maxsize=4)
def vocabulary(checkpoint: Checkpoint, language: Language, raw: bool) -> tuple[list[str], np.ndarray]:
    """The model's whole words that may be brought into a text, and their ids."""
    frequency = frequencies(language.code)
    words = {
        word: row
        for word, row in checkpoint.whole_words(WORD).items()
        if not language.is_negation(folded(word))
        and (
            raw
            or (language.admits(folded(word)) and (not frequency or frequency.get(folded(word), 0) >= RAREST))
        )
    }
    return list(words), np.array(list(words.values()), np.int64)
