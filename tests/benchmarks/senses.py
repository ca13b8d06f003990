"""Sense F1 on all words of Senseval-2, Senseval-3 and SemEval-2007, beside WordNet's first sense.

python -m tests.benchmarks.senses DATA_FOLDER
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from cutline.language.reader import Reader
from cutline.language.senses import content_words

PARTS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


def count_right(reader, path):
    sentences = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    documents = defaultdict(str)
    for sentence in sentences:
        documents[sentence["id"].partition(".")[0]] += " ".join(sentence["lemmas"]) + " "
    topics = {name: reader.topic_of(text) for name, text in documents.items()}
    counts = Counter()
    for sentence in sentences:
        nearby, topic = (
            set(content_words(" ".join(sentence["lemmas"]))),
            topics[sentence["id"].partition(".")[0]],
        )
        for target in sentence["targets"]:
            base, part = target["lemma"].lower(), PARTS[target["pos"]]
            right = {
                reader.lexicon.wordnet.lemma_from_key(key).synset().name() for key in target["keys"]
            }
            counts["words"] += 1
            counts["first"] += reader.lexicon.senses(base, part)[0][0] in right
            counts["ours"] += reader.senses.ranked(base, part, nearby, topic.vector)[0] in right
    return counts


def report(name, counts):
    # Every word gets an answer, so precision, recall and F1 are one number.
    print(
        f"{name}: Cutline {counts['ours'] / counts['words']:.3f}, first sense {counts['first'] / counts['words']:.3f}"
    )


if __name__ == "__main__":
    shared, total = Reader(), Counter()
    for file in sorted(Path(sys.argv[1], "text", "wsd").glob("*.jsonl")):
        total += (of_file := count_right(shared, file))
        report(file.stem, of_file)
    report("all", total)
