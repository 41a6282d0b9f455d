"""The contenders of the paper's experiments, each on one thread and timed in CPU seconds."""

import json
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from time import process_time

import numpy as np
from scipy import sparse

from benchmarks.paper_data import Split
from stream_clda.engine.settings import resolve
from stream_clda.lda.fit import fit_lda
from stream_clda.topics.kmeans import Points, from_samples
from stream_clda.topics.method import method_of
from stream_clda.topics.terms import unit_rows

PAPER = method_of(resolve({"preset": "paper"}))


@dataclass(frozen=True)
class Result:
    seconds: float
    local_topics: list[np.ndarray]  # (topics, words) for each segment, with no zero weight
    global_topics: np.ndarray
    clusters: np.ndarray | None = None  # (segments, local topics)


def clda(split: Split, local: int, count: int, **sampler) -> Result:
    """The product's sampler on each segment, then its k-means."""
    started = process_time()
    fits = [fit_lda(part, local, beta=PAPER.beta, **sampler).topic_word for part in split.training]
    rows = unit_rows(sparse.csr_matrix(np.vstack(fits), dtype=np.float64))
    points = Points(rows, np.ones(rows.shape[0]))
    clusters = from_samples(points, count, PAPER, seed=0).clusters
    centres = points.centres(clusters).toarray()
    topics = [fit + PAPER.beta for fit in fits]
    return Result(process_time() - started, topics, centres, clusters.reshape(len(fits), local))


def blended(result: Result) -> Result:
    """Each local topic averaged with its global one, which lends it other segments' words."""
    topics = [
        _shares(local) + _shares(result.global_topics[clusters])
        for local, clusters in zip(result.local_topics, result.clusters, strict=True)
    ]
    return replace(result, local_topics=topics)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True, dtype=np.float64)


def static_lda(split: Split, count: int, **sampler) -> Result:
    """One LDA of every segment together, by the product's sampler."""
    started = process_time()
    fit = fit_lda(sparse.vstack(split.training, "csr"), count, beta=PAPER.beta, **sampler)
    topics = fit.topic_word + PAPER.beta
    return Result(process_time() - started, [topics] * len(split.training), topics)


def dtm(
    split: Split, count: int, checkpoints: tuple[int, ...], normalize: bool, **tuning
) -> list[Result]:
    """tomotopy's DTModel after each number of iterations. Loading its documents is not timed.

    `normalize` picks between its two forms of a topic, which predict differently.
    """
    import tomotopy

    model = tomotopy.DTModel(k=count, t=len(split.training), seed=0, **tuning)
    for segment, counts in enumerate(split.training):
        for words, repeats in _documents(counts):
            model.add_doc(np.repeat(words, repeats).astype(str).tolist(), timepoint=segment)
    results, seconds = [], 0.0
    for iterations in np.diff([0, *checkpoints]).tolist():
        started = process_time()
        model.train(iterations, workers=1)
        seconds += process_time() - started
        order = np.argsort(np.array(list(model.used_vocabs), int))
        topics = [
            [model.get_topic_word_dist(topic, segment, normalize)[order] for topic in range(count)]
            for segment in range(len(split.training))
        ]
        results.append(_over_time(seconds, np.array(topics)))
    return results


def lda_seq(split: Split, count: int, python: str) -> Result:
    """gensim's LdaSeqModel, run by an interpreter that has gensim."""
    task = {
        "corpus": [
            list(zip(words.tolist(), repeats.tolist(), strict=True))
            for counts in split.training
            for words, repeats in _documents(counts)
        ],
        "sizes": [counts.shape[0] for counts in split.training],
        "vocabulary": list(split.vocabulary),
        "topics": count,
    }
    command = [python, "-I", Path(__file__).with_name("lda_seq.py")]
    seconds, logs = json.loads(subprocess.check_output(command, input=json.dumps(task), text=True))
    return _over_time(seconds, np.exp(logs).transpose(2, 0, 1))


def _over_time(seconds: float, topics: np.ndarray) -> Result:
    """A dynamic topic's global words are its mean over the segments."""
    topics = _shares(topics)
    return Result(seconds, list(np.maximum(topics, 1e-30)), topics.mean(axis=0))


def _documents(counts: sparse.csr_matrix):
    for low, high in zip(counts.indptr, counts.indptr[1:], strict=False):
        yield counts.indices[low:high], counts.data[low:high]
