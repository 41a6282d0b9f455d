"""Fits gensim's LdaSeqModel with its defaults, from JSON on standard input to JSON on output.

It stands alone because gensim has no build for the project's Python.
"""

import json
import sys
import warnings
from time import process_time

from gensim.models import LdaSeqModel

task = json.load(sys.stdin)
corpus = [list(map(tuple, document)) for document in task["corpus"]]
words = dict(enumerate(task["vocabulary"]))
started = process_time()
with warnings.catch_warnings(action="ignore"):  # it divides by its first bound, which is zero
    model = LdaSeqModel(corpus, task["sizes"], words, num_topics=task["topics"], random_state=0)
seconds = process_time() - started
json.dump([seconds, [chain.e_log_prob.tolist() for chain in model.topic_chains]], sys.stdout)
