"""Prints the ids that a tokenizer.json gives each text of a JSON list on stdin."""

import json
import sys

from tokenizers import Tokenizer

tokenizer = Tokenizer.from_file(sys.argv[1])
tokenizer.no_padding()
tokenizer.no_truncation()
texts = json.load(sys.stdin.buffer)
json.dump([tokenizer.encode(*text).ids for text in texts], sys.stdout)
