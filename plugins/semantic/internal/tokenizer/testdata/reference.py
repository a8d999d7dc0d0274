"""Prints the ids that a tokenizer.json gives each text of a JSON list on stdin."""

import json
import sys
from pathlib import Path

from tokenizers import Tokenizer

published = json.loads(Path(sys.argv[1]).read_bytes())
tokenizer = Tokenizer.from_str(json.dumps(published | {"padding": None, "truncation": None}))
texts = json.load(sys.stdin.buffer)
json.dump([tokenizer.encode(*text).ids for text in texts], sys.stdout)
