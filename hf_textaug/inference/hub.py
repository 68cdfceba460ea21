"""Which commit a model's name on the Hub stands for."""

from functools import cache
from pathlib import Path

CONFIG = "config.json"  # every transformers model has one
# How long to wait for the Hub: briefly where a downloaded commit can serve instead.
SECONDS_IF_CACHED, SECONDS_IF_NOT = 2.0, 30.0


@cache
def latest_commit(name: str) -> str | None:
    """The head of the model's main branch; without a network, the commit that was last downloaded.

    None if there is neither, and then loading the model reports why.
    """
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    downloaded = None
    try:
        file = try_to_load_from_cache(name, CONFIG)
        if isinstance(file, str):
            downloaded = _commit_of(file)
        timeout = SECONDS_IF_CACHED if downloaded else SECONDS_IF_NOT
        if get_hf_file_metadata(hf_hub_url(name, CONFIG), timeout=timeout).commit_hash == downloaded:
            return downloaded
        # Only a download by name records the branch's commit in the Hub's cache, for later use offline.
        return _commit_of(hf_hub_download(name, CONFIG))
    except Exception:  # the network's errors are those of an HTTP library that differs between releases
        return downloaded


def _commit_of(cached_file: str) -> str:
    """The Hub's cache keeps a commit's files in `snapshots/COMMIT`."""
    return Path(cached_file).parent.name
