"""Prints reference.json: what transformers makes of pairs.json, in 32-bit floats."""

import json
from pathlib import Path

import torch
import transformers as tf

PAIRS = json.loads(Path(__file__).with_name("pairs.json").read_text(encoding="utf-8"))


def embedder(output, _):
    vector = torch.nn.functional.normalize(output.last_hidden_state[0].mean(0), dim=0)
    return vector[:16].tolist()


def reranker(output, _):
    return output.logits[0].tolist()


def judge(output, _):
    contradiction, entailment, neutral = output.logits[0].softmax(0).tolist()
    return [entailment, neutral, contradiction]


def reader(output, encoded):
    starts, ends = output.start_logits[0].tolist(), output.end_logits[0].tolist()
    passage = [i for i, text in enumerate(encoded.sequence_ids()) if text == 1]
    best = max(starts[i] + ends[j] for i in passage for j in passage if i <= j < i + 30)
    return [best - starts[0] - ends[0]]


def numbers(name, kind, head):
    tokenizer, model = tf.AutoTokenizer.from_pretrained(name), kind.from_pretrained(name)
    for pair in PAIRS:
        encoded = tokenizer(*(pair[1:] if head is embedder else pair), return_tensors="pt")
        with torch.no_grad():
            yield from (round(x, 3) for x in head(model(**encoded), encoded))


CLASSIFIER = tf.AutoModelForSequenceClassification
MODELS = [
    ("sentence-transformers/all-MiniLM-L6-v2", tf.AutoModel, embedder),
    ("cross-encoder/ms-marco-MiniLM-L6-v2", CLASSIFIER, reranker),
    ("deepset/tinyroberta-squad2", tf.AutoModelForQuestionAnswering, reader),
    ("cross-encoder/qnli-electra-base", CLASSIFIER, reranker),
    ("cross-encoder/nli-MiniLM2-L6-H768", CLASSIFIER, judge),
    ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", tf.AutoModel, embedder),
    ("cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", CLASSIFIER, reranker),
]
print(json.dumps({model[0]: list(numbers(*model)) for model in MODELS}))
