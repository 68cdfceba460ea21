"""Runs the command line, and is killed halfway through writing its third checkpoint."""

import os
import signal
import sys

import torch

from hf_textaug.cli import main

save = torch.save


def save_or_die(value, path, **options):
    if "checkpoint-24" in str(path):
        os.kill(os.getpid(), signal.SIGKILL)
    save(value, path, **options)


torch.save = save_or_die
main(sys.argv[1:])
