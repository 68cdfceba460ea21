import pytest
import torch
import toy_tasks
from datasets import DatasetDict
from transformers import Trainer, TrainingArguments

import hf_textaug as ta
from hf_textaug.models import build

DATA, SWAP = toy_tasks.sentences(16), ta.RandomSwap(rate=0.5)


def texts_of(epoch):
    return sorted(SWAP(DATA["text"][:], epoch=epoch))


@pytest.mark.parametrize("workers", [0, 2])
def test_epochs_differ_and_can_be_replayed(workers):
    rows = ta.online(DATA, SWAP)
    loader = torch.utils.data.DataLoader(
        rows, 4, shuffle=True, num_workers=workers, persistent_workers=workers > 0
    )
    for epoch in (0, 1, 0):
        rows.set_epoch(epoch)
        assert sorted(text for batch in loader for text in batch["text"]) == texts_of(epoch)
    assert texts_of(0) != texts_of(1)


def test_it_trains_with_default_arguments(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    built = build(data := toy_tasks.relations(16), small())
    rows = ta.online(data, ta.ContextCrop())
    before = built.model.classifier.weight.detach().clone()
    Trainer(built.model, TrainingArguments(), train_dataset=rows, data_collator=built.collator).train()
    assert rows.epoch == 2 and not torch.equal(before, built.model.classifier.weight.cpu())


def test_a_stock_trainer_with_workers_resumes_within_an_epoch(small, tmp_path):
    def train(checkpoint=None):
        torch.manual_seed(0)
        built = build(DATA, small())
        arguments = TrainingArguments(
            tmp_path,
            per_device_train_batch_size=4,
            learning_rate=0.01,
            save_steps=6,
            use_cpu=True,
            dataloader_num_workers=1,
            dataloader_persistent_workers=True,
        )
        rows = ta.online(
            DATA.class_encode_column("label"), SWAP, lambda batch: built.tokenizer(batch["text"])
        )
        built.model.dropout.p = built.model.embedding.dropout.p = (
            0  # starting workers anew draws a random number
        )
        Trainer(built.model, arguments, train_dataset=rows, processing_class=built.tokenizer).train(
            checkpoint
        )
        return built.model.state_dict()

    torch.testing.assert_close(train(), train(str(tmp_path / "checkpoint-6")), rtol=0, atol=0)


def test_a_transform_of_the_dataset_sees_the_edited_text():
    rows = ta.online(
        DATA.with_transform(lambda batch: {"upper": [text.upper() for text in batch["text"]]}), SWAP
    )
    assert sorted(row["upper"].lower() for row in rows) == texts_of(0)


def test_rows_whose_edits_would_be_lost_are_refused():
    with pytest.raises(ta.TextAugError, match="transform="):
        ta.online(DATA.add_column("input_ids", [[1]] * 16), SWAP)
    with pytest.raises(ta.TextAugError, match=r"ds\['train'\]"):
        ta.online(DatasetDict(train=DATA), SWAP)
