"""Rewrites by a chat model."""

import logging
from collections.abc import Iterable
from dataclasses import field
from urllib.parse import urlsplit

import regex

from ..engine import Batch, Tokens
from ..engine import flags as f
from ..errors import TextAugError
from ..inference.chat import KEY_VARIABLE, Chat, Request
from ..lexicon import Checkpoint
from .checks import check_integer
from .cues import label_strata
from .pools import Groups, PoolCollector
from .rewriting import Rewriter, Sentence

LOCAL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
_SHOWN, _LONGEST_SHOWN = 3, 300  # rows of its label in a prompt, and their characters
_STEM = 4  # letters; a rewrite must share the start of some such word with its text, as a refusal seldom does
_INSTRUCTION = (
    "Rewrite the text in other words, in its language, with the same meaning. Reply with that only."
)
# A small model follows an example better than an instruction.
_EXAMPLES = {
    "When will my parcel get here?": "How long until my parcel arrives?",
    "The old bridge was closed after the storm.": "Following the storm, they shut the old bridge.",
}

logger = logging.getLogger(__name__)


class Paraphrase(Rewriter):
    """Have a chat model rewrite each sentence. A rewrite that loses an entity, a negation or its label is dropped.

    Args:
        model: A chat model's Hub name or folder or, with `base_url`, the name that the server knows it by.
        base_url: An OpenAI-compatible server, such as "http://localhost:8000/v1". Your text is sent there, and
            nowhere else. Its key is read from the variable HF_TEXTAUG_API_KEY. A pipeline with one is not saved.
        temperature: How freely the reply is sampled. At 0, all copies are the same.
        workers: Requests to the server at a time.

    Example:
        >>> aug = ta.Paraphrase(model="my-model", base_url="http://localhost:8000/v1")
        >>> aug("How do I reset my PIN?")  # doctest: +SKIP
    """

    model: Checkpoint | str | None = None
    base_url: str | None = None
    workers: int = 4
    pool: Groups | None = field(default=None, repr=False)

    brings_words = False  # it does, but `_keeps_label` weighs them together

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(workers=check_integer("workers", self.workers, 1, 256))
        if self.base_url is None:
            self._set(model=Checkpoint.load(self.model or LOCAL_MODEL))
            return
        address = urlsplit(str(self.base_url))
        if address.scheme not in ("http", "https") or not address.hostname:
            raise TextAugError("base_url must be a server's address, such as 'http://localhost:8000/v1'.")
        if address.username or address.password or address.query:
            raise TextAugError(f"base_url is printed, so it may hold no key. Put that in {KEY_VARIABLE}.")
        if not isinstance(self.model, str):
            raise TextAugError("With base_url, give model= or --model: the name that the server knows it by.")

    def collector(self) -> PoolCollector:
        return PoolCollector(self)

    def offers(self, tokens: Tokens) -> Iterable[tuple[str | None, str]]:
        texts = zip(self._labels(tokens.batch), tokens.batch.texts(), tokens.word_counts, strict=True)
        return (
            (label or None, text) for label, text, words in texts if words and len(text) <= _LONGEST_SHOWN
        )

    def fixed(self, tokens: Tokens) -> int:
        return tokens.locked & ~f.CUE  # a cue may be said otherwise, and the rewrite is judged as a whole

    def rewrites(self, sentences: list[Sentence], batch: Batch, seeds: list[int]) -> list[str]:
        labels = self._labels(batch)
        requests = [
            Request(
                self._messages(sentence, labels[sentence.row], batch),
                seed % 2**31,
                24 + len(sentence.text.encode()) // 2,
            )
            for sentence, seed in zip(sentences, seeds, strict=True)
        ]
        chat = Chat(self.model or "", self.base_url, self.temperature, self.workers)
        rewrites = []
        for sentence, reply in zip(sentences, chat.replies(requests), strict=True):
            rewrite = _bare(reply, sentence.text)
            rewrites.append(
                rewrite if self._keeps_label(sentence.text, rewrite, labels[sentence.row], batch) else ""
            )
        return rewrites

    def report(self, kept: int, asked: int) -> None:
        logger.warning("Paraphrase kept %s of %s rewrites.", f"{kept:,}", f"{asked:,}")

    def _labels(self, batch: Batch) -> list[str]:
        if batch.notes.labels is None:
            return [""] * batch.size
        return label_strata(batch.notes.labels, batch.cues.edges if batch.cues else ()).to_pylist()

    def _messages(self, sentence: Sentence, label: str, batch: Batch) -> list[dict[str, str]]:
        text, lines = " ".join(sentence.text.split()), [_INSTRUCTION]
        # A text is not its own example. Yet a label has few sets of them, so that its prompts begin alike.
        others = (self.pool or {}).get(label, ())
        sets = (
            others[:_SHOWN],
            others[_SHOWN : 2 * _SHOWN],
            [other for other in others if text not in other][:_SHOWN],
        )
        if shown := next((some for some in sets if some and not any(text in other for other in some)), ()):
            lines += [f'The text has the label "{label}", as these have:', *(f"- {other}" for other in shown)]
            if rival := batch.cues and batch.cues.rival(label):
                like = next(iter((self.pool or {}).get(rival, ())), "")
                lines += [f'It must not come to have the label "{rival}", as this has:', f"- {like}"]
        if sentence.kept:
            lines.append(f"Keep these unchanged and in this order: {', '.join(sentence.kept)}")
        messages = [{"role": "system", "content": "\n".join(lines)}]
        for old, new in _EXAMPLES.items() if self.lang in (None, "en") else ():
            messages += [
                {"role": "user", "content": f"Rewrite: {old}"},
                {"role": "assistant", "content": new},
            ]
        return [*messages, {"role": "user", "content": f"Rewrite: {text}"}]

    def _keeps_label(self, text: str, reply: str, label: str, batch: Batch) -> bool:
        """By the cues, the label must still lead, or be no further behind than it was."""
        if not self.heeds_cues(batch) or label not in batch.cues.weights:
            return True
        before, after = (batch.cues.lead(label, _words(each)) for each in (text, reply))
        return after > 0 or after >= before


def _bare(reply: str, text: str) -> str:
    """The rewrite alone; or "" for a reply with comments or alternatives, and for one about something else."""
    reply = reply.strip()
    if ":" not in text:
        reply = regex.sub(r"^[^:\n]{1,60}:\s+", "", reply)  # "Here is the new text:"
    reply = regex.sub(r'^["“]([^"“”]*)["”]$', r"\1", reply)
    if _words(reply) == _words(text) or (
        reply.endswith(":") and not text.endswith(":")
    ):  # an echo, or an answer
        return ""
    stems = [{word[:_STEM] for word in _words(each) if len(word) >= _STEM} for each in (text, reply)]
    return "" if "\n" in reply or (len(stems[0]) > 1 and stems[0].isdisjoint(stems[1])) else reply


def _words(text: str) -> list[str]:
    return regex.findall(r"[\w\p{M}'’-]+", text.lower())
