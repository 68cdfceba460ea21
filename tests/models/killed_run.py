"""Runs the command line, and is killed halfway through writing its third checkpoint."""

import os
import signal
import sys

from hf_textaug.cli import main
from hf_textaug.models.training import checkpoints

save = checkpoints.save_file


def save_and_die(tensors, path):
    save(tensors, path)
    if "checkpoint-24" in str(path):
        os.kill(os.getpid(), signal.SIGKILL)


checkpoints.save_file = save_and_die
main(sys.argv[1:])
