"""A transformers token classifier as a tagger."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...errors import TextAugError
from ...inference.checkpoint import Checkpoint
from ...inference.encoder import batches
from ...resources import Resource
from .base import Tagger
from .tags import universal


class ModelTagger(Tagger):
    """A transformers token classifier whose labels are Universal or Penn tags."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, self.digest = checkpoint, checkpoint.digest
        self._call = f"Tagger.load({checkpoint})"
        labels = checkpoint.config().id2label
        self._tags = [universal(labels[row]) for row in range(len(labels))]
        if "NOUN" not in self._tags:
            raise TextAugError(
                f"The labels of {checkpoint} ({', '.join(list(labels.values())[:5])}) are not parts"
                " of speech."
                " Choose a token classifier with Universal or Penn tags."
            )

    @classmethod
    def _open(cls, source: Any) -> Tagger | None:
        if not isinstance(source, str | Path):
            return None
        path = Path(source).expanduser()
        is_hub_name = "/" in str(source) and not path.parent.exists()
        return cls(Checkpoint(source)) if is_hub_name or (path / "config.json").is_file() else None

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        tags = [["X"] * len(sentence) for sentence in sentences]
        for sentence, word, label in self._labels(sentences):
            tags[sentence][word] = self._tags[label]
        return tags

    def _labels(self, sentences: Sequence[Sequence[str]]) -> Iterator[tuple[int, int, int]]:
        if not sentences:
            return
        # In float32, or a close call could fall differently from one batch to the next.
        model = self._checkpoint.model("AutoModelForTokenClassification", exact=True)
        tokenizer = self._checkpoint.tokenizer()
        windows = tokenizer(
            [[f" {word}" for word in sentence] or [""] for sentence in sentences],
            is_split_into_words=True,
            truncation=True,
            max_length=self._checkpoint.max_tokens(),
            return_overflowing_tokens=True,
        )
        for rows, inputs in batches(windows["input_ids"], tokenizer.pad_token_id, model.device):
            for row, labels in zip(rows, model(**inputs).logits.argmax(-1).tolist(), strict=True):
                # Backwards, so that a word's first piece has the last say.
                for word, label in reversed(list(zip(windows.word_ids(row), labels, strict=False))):
                    if word is not None:
                        yield windows["overflow_to_sample_mapping"][row], word, label

    def _save(self, folder: Path) -> dict[str, str]:
        return self._checkpoint._save(folder)

    @classmethod
    def _restore(cls, how: str, name: str, folder: Path) -> Resource | None:
        checkpoint = Checkpoint._restore(how, name, folder)
        return checkpoint and cls(checkpoint)
