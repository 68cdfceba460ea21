"""How `online` knows its epoch where nothing calls `set_epoch`."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import toy_tasks
from accelerate.data_loader import prepare_data_loader
from torch.utils.data import ConcatDataset, DataLoader, Subset

import hf_textaug as ta

HERE = Path(__file__).parent
DATA, SWAP = toy_tasks.sentences(24), ta.RandomSwap(rate=0.5)


def texts_of(epoch):
    return sorted(SWAP(DATA["text"][:], epoch=epoch))


def one_pass(loader):
    return sorted(text for batch in loader for text in batch["text"])


def test_two_processes_get_each_epochs_variants_and_replay_them(launcher, tmp_path):
    path = os.pathsep.join([str(HERE.parent), str(HERE.parents[1])])
    environment = {**os.environ, "CUDA_VISIBLE_DEVICES": "", "PYTHONPATH": path}
    command = [*launcher, HERE / "online_in_two_processes.py", tmp_path]
    subprocess.run(command, env=environment, check=True, timeout=300)
    ranks = [json.loads((tmp_path / f"rank{rank}.json").read_text()) for rank in (0, 1)]
    for loader in ("no workers", "workers", "persistent"):
        for epoch in range(3):
            batches = [batch for rank in ranks for batch in rank[loader]["whole"][3 * epoch : 3 * epoch + 3]]
            assert sorted(text for batch in batches for text in batch) == texts_of(epoch), loader
        for rank in ranks:
            assert rank[loader]["resumed"] == rank[loader]["whole"][1:], loader


@pytest.mark.parametrize(
    ("wrap", "options"),
    [
        (lambda rows: ConcatDataset([rows]), {}),
        (
            lambda rows: Subset(rows, range(24)),
            {"num_workers": 1, "persistent_workers": True, "multiprocessing_context": "spawn"},
        ),
    ],
    ids=["concatenated", "subset-in-a-spawned-worker"],
)
def test_wrapped_rows_follow_accelerates_loader(wrap, options):
    loader = prepare_data_loader(DataLoader(wrap(ta.online(DATA, SWAP)), 5, **options))
    loader.set_epoch(3)
    assert [one_pass(loader), one_pass(loader)] == [texts_of(3), texts_of(4)]


@pytest.mark.parametrize("workers", [0, 1])
def test_passes_that_are_cut_short_keep_the_epoch_right(workers):
    rows = ta.online(DATA, SWAP)
    loader = prepare_data_loader(DataLoader(rows, 4, num_workers=workers, persistent_workers=workers > 0))
    for epoch in (0, 1, 2, 0):
        rows.set_epoch(epoch)
        assert next(iter(loader))["text"] == SWAP(DATA["text"][:4], epoch=epoch)


@pytest.mark.parametrize("workers", [0, 1])
def test_a_loop_that_never_sets_the_epoch_is_told_to(workers):
    rows = ta.online(DATA, SWAP)
    loader = DataLoader(rows, 8, num_workers=workers)
    assert one_pass(loader) == one_pass(loader) == texts_of(0)
    with pytest.raises(ta.TextAugError, match=r"rows\.set_epoch\(epoch\)"):
        one_pass(loader)
    rows.set_epoch(0)
    assert one_pass(loader) == texts_of(0)
