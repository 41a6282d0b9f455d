"""What a user would write instead: tokenise with `re`, then fit tomotopy window by window.

Arguments: the file, how many characters of a time name its window, L and the sweeps.
"""

import gzip
import json
import re
import sys
from collections import defaultdict

import tomotopy

_NOISE = re.compile(r"https?://\S+|@\w+")
_WORD = re.compile(r"[a-z][a-z0-9]+")


def main(path: str, prefix: str, topics: str, sweeps: str, stop_words: str) -> None:
    stop = frozenset(stop_words.split())
    windows = defaultdict(list)
    with (gzip.open if path.endswith(".gz") else open)(path, "rt") as lines:
        for post in map(json.loads, lines):
            words = _WORD.findall(_NOISE.sub(" ", post["text"].lower()))
            windows[post["time"][: int(prefix)]].append([w for w in words if w not in stop])
    for documents in windows.values():
        model = tomotopy.LDAModel(k=int(topics), min_df=2, seed=0)
        for document in filter(None, documents):
            model.add_doc(document)
        model.train(int(sweeps), workers=2)
        print([model.get_topic_words(topic, 5) for topic in range(model.k)])


if __name__ == "__main__":
    main(*sys.argv[1:])
