"""Run by each of two processes: the command line, with a note of the texts that the teacher reads."""

import json
import os
import sys
from pathlib import Path
from unittest.mock import patch

from hf_textaug.cli import main
from hf_textaug.models.predictors import NetworkPredictor

with patch.object(NetworkPredictor, "logits", autospec=True, side_effect=NetworkPredictor.logits) as asked:
    assert main(sys.argv[2:]) == 0
texts = [text for call in asked.call_args_list for text in call.args[1].sentences]
Path(sys.argv[1], f"rank{os.environ['RANK']}.json").write_text(json.dumps(texts))
