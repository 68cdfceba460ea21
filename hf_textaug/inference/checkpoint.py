"""A transformers model, named on the Hub or lying in a folder."""

import ctypes
import gc
import json
import platform
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

from ..cache.store import Store, content_digest, source_key
from ..errors import MissingResource, TextAugError
from ..resources import Resource
from ..serialization import damaged
from ..storage import atomic_write, digest, inside
from . import hub

MAX_TOKENS = 512
HUB_NAME = re.compile(r"(?P<name>\w[\w.-]*(/\w[\w.-]*)?)(@(?P<commit>[0-9a-f]{40}))?")
# Weights, settings and vocabularies. Pickles, code and training logs are left behind.
MODEL_FILES = """*.safetensors *.safetensors.index.json *config.json *token*.json vocab.* merges.txt *.model *.spm
    bpe.codes"""
# A model that the user names may have only these. torch reads them with `weights_only`, which runs no code.
_PICKLED_WEIGHTS = "pytorch_model*.bin"


@contextmanager
def without_progress_bars() -> Iterator[None]:
    """transformers draws one for every read and write of weights, however small."""
    from transformers.utils import logging

    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()


@contextmanager
def quiet_loading(bars: bool = False) -> Iterator[None]:
    """For loading in which unused heads and layers are expected, so that the report on them is only noise."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        with nullcontext() if bars else without_progress_bars():
            yield
    finally:
        logging.set_verbosity(verbosity)


class Checkpoint(Resource):
    """A model that is read on first use. One on the Hub is saved by name and commit, a local one in full.

    Args:
        source: A folder, or a name on the Hub. `name@commit` asks for that commit and not the latest.

    Attributes:
        source: The folder, or the name without its commit.
        revision: The commit that is loaded. None for a folder, and for a name that cannot be found.
    """

    def __init__(self, source: str | Path) -> None:
        self.local = Path(source).is_dir()
        self.revision: str | None = None
        self._call = repr(str(source))
        if self.local:
            self.source = str(Path(source).resolve())
            self.digest = folder_digest(Path(source), self._files() + self._pickles())
            return
        parts = HUB_NAME.fullmatch(str(source))
        # transformers would take a folder of that name, and ignore the commit.
        if parts is None or Path(parts["name"]).is_dir():
            raise MissingResource(f"The model {str(source)!r} is neither a folder nor a name on the Hub.")
        self.source = parts["name"]
        self.revision = parts["commit"] or hub.latest_commit(self.source)
        self.digest = digest(self.source, self.revision)

    @property
    def pinned_source(self) -> str:
        """The string that gives this very checkpoint again: `name@commit`, or the folder."""
        return f"{self.source}@{self.revision}" if self.revision else self.source

    @classmethod
    def load(cls, source: "str | Path | Checkpoint") -> "Checkpoint":
        if not isinstance(source, str | Path | Checkpoint):
            raise TextAugError(
                f"A model is given by its Hub name or its folder, not as a {type(source).__name__}."
                " Write it and its tokenizer to a folder with save_pretrained."
            )
        return source if isinstance(source, Checkpoint) else cls(source)

    def tokenizer(self) -> Any:
        return _tokenizer(self)

    def model(self, auto_class: str = "AutoModel", *, exact: bool = False, layers: int | None = None) -> Any:
        """The model on the best device, for inference. Unless `exact`, in the fastest precision there."""
        from .device import best_device, limit_threads_in_worker

        limit_threads_in_worker()
        return _model(self, auto_class, exact, layers, best_device())

    def config(self) -> Any:
        return self._read("AutoConfig")

    def depth(self) -> int:
        return _depth(self)

    def max_tokens(self) -> int:
        return _max_tokens(self)

    def pieces(self, words: list[str]) -> list[list[int]]:
        """The ids of each word as it stands inside a sentence."""
        spaced = [f" {word}" for word in words]
        return self.tokenizer()(spaced, add_special_tokens=False)["input_ids"] if words else []

    def whole_words(self, word_pattern: Any) -> dict[str, int]:
        """The words that are one entry of the vocabulary, with their ids."""
        tokenizer = self.tokenizer()
        entries = tokenizer.batch_decode([[row] for row in range(len(tokenizer))])
        words = list(dict.fromkeys(filter(word_pattern.fullmatch, map(str.strip, entries))))
        found = zip(words, self.pieces(words), strict=True)
        return {word: ids[0] for word, ids in found if len(ids) == 1 and ids[0] != tokenizer.unk_token_id}

    def _read(self, auto_class: str, **options: Any) -> Any:
        import torch
        import transformers
        from huggingface_hub import try_to_load_from_cache
        from safetensors import SafetensorError

        downloaded = self.local or try_to_load_from_cache(
            self.source, "model.safetensors", revision=self.revision
        )
        try:
            # Only downloads need a bar. Weights that a checkpoint lacks are drawn at random.
            with quiet_loading(bars=not downloaded), torch.random.fork_rng(devices=[]):
                return getattr(transformers, auto_class).from_pretrained(
                    self.source, revision=self.revision or "main", trust_remote_code=False, **options
                )
        except (OSError, ValueError, KeyError, SafetensorError, UnpicklingError) as error:
            raise MissingResource(
                f"Cannot load the model {self._call} with {auto_class}: {str(error).splitlines()[0]}"
                " Check the name and the kind of model, or download it and give its folder."
            ) from error

    def _files(self) -> list[Path]:
        return sorted({file for pattern in MODEL_FILES.split() for file in Path(self.source).glob(pattern)})

    def _pickles(self) -> list[Path]:
        """The weights of a folder that has them in no other form."""
        folder = Path(self.source)
        return [] if any(folder.glob("*.safetensors")) else sorted(folder.glob(_PICKLED_WEIGHTS))

    def _save(self, folder: Path) -> dict[str, str]:
        if not self.local:
            return {"hub": self.pinned_source}
        if self._pickles():
            raise TextAugError(
                f"{self} has only pickled weights. Load it, and call its save_pretrained first."
            )
        target = folder / f"model-{self.digest[:8]}"
        for file in self._files():
            # Older releases of transformers wrote local paths into their settings.
            settings = json.loads(file.read_bytes()) if file.name.endswith("config.json") else {}
            portable = {
                key: value for key, value in settings.items() if not key.endswith(("_or_path", "_file"))
            }
            with atomic_write(target / file.name) as draft:
                if portable == settings:
                    shutil.copyfile(file, draft)
                else:
                    draft.write_text(json.dumps(portable, indent=2))
        return {"files": target.name}

    @classmethod
    def _restore(cls, how: str, name: str, folder: Path) -> "Checkpoint | None":
        if how == "files" and inside(folder, name).is_dir():
            if not any(inside(folder, name).glob("*.safetensors")):  # what was saved holds no pickle
                raise damaged(inside(folder, name) / "model.safetensors")
            return cls(inside(folder, name))
        if how == "hub" and not Path(name).exists():  # else a stranger could name a folder of ours
            return cls(name)
        return None


def free_memory() -> None:
    """Unload the models that were read for inference, and hand what is unused back to the system."""
    _model.cache_clear()
    gc.collect()
    if platform.libc_ver()[0] == "glibc":  # its heap, from which torch allocates, keeps the gaps for itself
        ctypes.CDLL(None).malloc_trim(0)


def folder_digest(folder: Path, files: list[Path]) -> str:
    """The digest of the content of `files`, worked out once for each state of their folder."""
    store = Store.cached("digests", source_key(folder), lambda: ({"of": content_digest(*files)}, {}))
    return store.data["of"]


@lru_cache(maxsize=4)
def _tokenizer(checkpoint: Checkpoint) -> Any:
    tokenizer = checkpoint._read("AutoTokenizer")
    # Without its vocabulary, transformers makes a tokenizer to which every word is unknown.
    has_file = Path(checkpoint.source, "tokenizer.json").exists()
    if not has_file and len(tokenizer) <= len(tokenizer.added_tokens_decoder):
        raise MissingResource(
            f"The model {checkpoint} lacks its tokenizer's files. Save or download it again."
        )
    return tokenizer


@lru_cache(maxsize=16)
def _depth(checkpoint: Checkpoint) -> int:
    return checkpoint.config().num_hidden_layers


@lru_cache(maxsize=4)
def _max_tokens(checkpoint: Checkpoint) -> int:
    positions = getattr(checkpoint.config(), "max_position_embeddings", MAX_TOKENS)
    return min(MAX_TOKENS, positions, checkpoint.tokenizer().model_max_length)


@lru_cache(maxsize=4)
def _model(checkpoint: Checkpoint, auto_class: str, exact: bool, layers: int | None, device: Any) -> Any:
    import torch

    from .device import fast_dtype

    config = checkpoint.config()
    if layers is not None:
        if not 1 <= layers <= config.num_hidden_layers:
            raise TextAugError(
                f"layer={layers} does not exist in {checkpoint}. Choose from 1 to {config.num_hidden_layers}."
            )
        config.num_hidden_layers = layers
        if kinds := getattr(config, "layer_types", None):
            config.layer_types = kinds[:layers]
    dtype = torch.float32 if exact else fast_dtype(device)
    model, report = checkpoint._read(auto_class, config=config, dtype=dtype, output_loading_info=True)
    absent = sorted(key for key in report["missing_keys"] if "pooler" not in key)
    if absent:
        raise MissingResource(
            f"The model {checkpoint} has no weights for {absent[0]}, so it would guess at random."
            f" Choose one that was trained as an {auto_class}."
        )
    return model.to(device).eval().requires_grad_(False)
