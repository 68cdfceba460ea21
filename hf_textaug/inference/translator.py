"""Batched generation with a sequence-to-sequence model, each text sampled from a seed of its own."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..errors import TextAugError
from .checkpoint import Checkpoint
from .encoder import batches

SAMPLED_AMONG = 10


class Translator(NamedTuple):
    checkpoint: Checkpoint
    prefix: str = ""  # the instruction that a model such as T5 wants before each text
    codes: tuple[str, ...] | None = None  # a multilingual model's names for the two languages

    def __call__(self, texts: Sequence[str], seeds: Sequence[int], temperature: float = 0) -> list[str]:
        """Each text's translation; empty where the text is too long for the model or the output never ends."""
        import torch

        outputs = [""] * len(texts)
        if not any(texts):
            return outputs
        # In float32, so that a close call between two words falls the same way in every batch.
        model = self.checkpoint.model("AutoModelForSeq2SeqLM", exact=True)
        tokenizer = self.checkpoint.tokenizer()
        options = self._language_options(tokenizer)
        encoded = tokenizer([self.prefix + text for text in texts], verbose=False)["input_ids"]
        usable = [n for n, ids in enumerate(encoded) if texts[n] and len(ids) <= self.checkpoint.max_tokens()]
        for places, inputs in batches([encoded[n] for n in usable], tokenizer.pad_token_id, model.device):
            rows = [usable[place] for place in places]
            limits = [min(2 * len(encoded[row]) + 8, self.checkpoint.max_tokens() - 1) for row in rows]
            sampler = [seeded_sampler([seeds[row] for row in rows], temperature)] if temperature else []
            with torch.inference_mode():
                generated = model.generate(
                    **inputs,
                    **options,
                    do_sample=False,
                    num_beams=1,
                    max_length=max(limits) + 1,
                    logits_processor=sampler,
                )
            for row, limit, ids in zip(rows, limits, generated.tolist(), strict=True):
                if tokenizer.eos_token_id in ids[1:limit]:
                    outputs[row] = tokenizer.decode(ids, skip_special_tokens=True).strip()
        return outputs

    def _language_options(self, tokenizer: Any) -> dict[str, int]:
        if self.codes is None:
            return {}
        vocabulary = tokenizer.get_vocab()
        ids = [vocabulary.get(f"__{code}__", vocabulary.get(code)) for code in self.codes]
        if None in ids:
            raise TextAugError(
                f"{self.checkpoint} has no language {self.codes[ids.index(None)]!r}. See its card."
            )
        tokenizer.src_lang = self.codes[0]
        return {"forced_bos_token_id": ids[1]}


def seeded_sampler(seeds: list[int], temperature: float) -> Any:
    """Gumbel noise on the best scores, which turns greedy decoding into sampling without a shared generator."""
    generators = [np.random.default_rng(seed) for seed in seeds]

    def add_noise(so_far: Any, scores: Any) -> Any:
        best = scores.topk(SAMPLED_AMONG)
        noise = scores.new_tensor(
            np.array([generator.gumbel(size=SAMPLED_AMONG) for generator in generators])
        )
        return scores.new_full(scores.shape, -np.inf).scatter(
            1, best.indices, best.values + temperature * noise
        )

    return add_noise
