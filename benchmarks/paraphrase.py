"""What `Paraphrase` is worth on Banking77's five-shot split: the share kept, the speed and the gain.

python benchmarks/paraphrase.py DATA --show 100

The gain is that of the model "frozen", trained with the kept rewrites and without. The plain loop gets the same
prompts in batches of 16, and the first few of them only.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from typing import Any

import datasets
import torch
from few_label_tasks import intents

import hf_textaug as ta
from hf_textaug.inference.chat import Chat, Request
from hf_textaug.inference.checkpoint import Checkpoint
from hf_textaug.models import Settings, fit

BATCH, PLAIN_ROWS = 16, 48


def plain_speed(checkpoint: Checkpoint, requests: list[Request]) -> float:
    model, tokenizer = checkpoint.model("AutoModelForCausalLM"), checkpoint.tokenizer()
    tokenizer.padding_side, began = "left", time.process_time()
    for start in range(0, len(requests), BATCH):
        some = requests[start : start + BATCH]
        chats = [request.messages for request in some]
        inputs = tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_tensors="pt"
        )
        model.generate(
            **inputs, do_sample=True, temperature=0.7, max_new_tokens=max(r.most_tokens for r in some)
        )
    return len(requests) / (time.process_time() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print so many of the kept rewrites")
    args = parser.parse_args()
    datasets.disable_progress_bars()
    torch.set_num_threads(1)
    task, paraphrase, asked = intents(args.data / "banking77_5shot"), ta.Paraphrase(lang="en"), []
    replies = Chat.replies

    def noted(chat: Chat, requests: Any) -> list[str]:
        asked.extend(requests)
        return replies(chat, requests)

    Chat.replies = noted
    paraphrase.model.model("AutoModelForCausalLM")  # loading is not timed
    began = time.process_time()
    more = ta.augment(task.train, paraphrase, drop_duplicates=True)
    speed = len(task.train) / (time.process_time() - began)
    plain = plain_speed(paraphrase.model, asked[:: len(asked) // PLAIN_ROWS][:PLAIN_ROWS])
    kept = [row for row in more if row["copy"]]
    print(f"Kept {len(kept)} of {len(task.train)}; {speed:.1f} rows a second, and a plain loop {plain:.1f}.")
    for row in kept[:: max(len(kept) // max(args.show, 1), 1)][: args.show]:
        print(f"{row['label']} | {task.train[row['source_index']]['text']} | {row['text']}")
    for name, rows in ("Without", task.train), ("With", more):
        score = fit(
            rows, test=task.test, settings=Settings(model="frozen", lang="en", metric="accuracy")
        ).test
        print(f"{name} them: {score.score:.1%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:  # stored replies would cost nothing
        os.environ["HF_TEXTAUG_CACHE"] = cache
        main()
