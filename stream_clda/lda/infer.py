"""Topic mixtures and perplexity of documents that the fit did not see."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from stream_clda.errors import UserError
from stream_clda.lda.compiling import kernel
from stream_clda.lda.vectors import LANES, Pointer, Value, generated, padded, repeat

_ROUNDS = 30
_SETTLED = 1e-3  # tokens; a document is done when no topic gains or loses more in a round
_WEIGHTS_PER_CALL = 20_000_000  # bounds both the wait for Ctrl-C and the working memory


def fold_in(
    counts: sparse.csr_matrix, topic_word: NDArray[np.floating], alpha: ArrayLike
) -> NDArray[np.float32]:
    """Each document's mixture, (documents, topics), with the topics held fixed.

    `counts` is (documents, words), and `topic_word`, (topics, words), holds probabilities. A word
    that no topic has is passed over, and a document with no other word gets the prior's mixture.
    """
    counts, n_topics = sparse.csr_matrix(counts), len(topic_word)
    is_used = np.bincount(counts.indices, minlength=counts.shape[1]) > 0
    word_topic = np.zeros((np.count_nonzero(is_used), padded(n_topics)), np.float32)
    word_topic[:, :n_topics] = topic_word[:, is_used].T
    word_starts = (np.cumsum(is_used) - 1) * word_topic.shape[1]
    prior, weights, gains = np.zeros((3, padded(n_topics)), np.float32)
    prior[:n_topics] = alpha
    mixtures = np.empty((counts.shape[0], n_topics), np.float32)
    for first, end in _batches(counts, n_topics):
        bounds = counts.indptr[first : end + 1].astype(np.int64)
        entries = slice(bounds[0], bounds[-1])
        words, repeats = word_starts[counts.indices[entries]], counts.data[entries]
        _fold_in(
            mixtures[first:end], bounds - bounds[0], words, repeats.astype(np.float32),
            word_topic, prior, weights, gains,
        )  # fmt: skip
    mixtures /= mixtures.sum(axis=1, keepdims=True)
    return mixtures


def perplexity(
    counts: sparse.csr_matrix, topic_word: NDArray[np.floating], alpha: ArrayLike
) -> float:
    """Document completion: a random half of each document sets its mixture, the rest is scored.

    Every scored token counts, so a word that no topic has makes the result infinite.
    """
    counts = sparse.csr_matrix(counts, dtype=np.int64)
    seen = counts.copy()
    seen.data = np.random.default_rng(0).binomial(counts.data, 0.5)
    scored = counts - seen
    if not scored.nnz:
        raise UserError("There are too few words to measure perplexity. Give more documents.")
    mixtures, word_topic = fold_in(seen, topic_word, alpha), np.ascontiguousarray(topic_word.T)
    total = 0.0
    for first, end in _batches(scored, len(topic_word)):
        batch = scored[first:end].tocoo()
        chances = np.einsum("ik,ik->i", mixtures[first + batch.row], word_topic[batch.col])
        with np.errstate(divide="ignore"):
            total += np.sum(batch.data * np.log(chances))
    return float(np.exp(-total / scored.sum()))


def _batches(counts: sparse.csr_matrix, n_topics: int) -> list[tuple[int, int]]:
    """Ranges of documents that each take a bounded amount of work, or are one document."""
    batch = counts.indptr[:-1] // max(1, _WEIGHTS_PER_CALL // n_topics)
    firsts = np.flatnonzero(np.diff(batch, prepend=-1)).tolist()
    return list(zip(firsts, [*firsts[1:], counts.shape[0]], strict=False))


@kernel
def _fold_in(
    mixtures: NDArray[np.float32],
    bounds: NDArray[np.int64],
    words: NDArray[np.int64],
    repeats: NDArray[np.float32],
    word_topic: NDArray[np.float32],
    prior: NDArray[np.float32],
    weights: NDArray[np.float32],
    gains: NDArray[np.float32],
) -> None:
    """Expectation-maximisation: a topic's weight becomes its expected tokens plus its prior."""
    width = len(prior)
    for doc in range(len(mixtures)):
        for topic in range(width):
            weights[topic] = 1
        for _ in range(_ROUNDS):
            for entry in range(bounds[doc], bounds[doc + 1]):
                _share_out(gains, weights, word_topic, words[entry], repeats[entry], width)
            moving = False
            for topic in range(width):
                weight = weights[topic] * gains[topic] + prior[topic]
                moving |= abs(weight - weights[topic]) > _SETTLED
                weights[topic], gains[topic] = weight, 0
            if not moving:
                break
        for topic in range(mixtures.shape[1]):
            mixtures[doc, topic] = weights[topic]


@generated
def _share_out(
    gains: Pointer, weights: Pointer, table: Pointer, start: Value, repeats: Value, width: Value
) -> None:
    """Add to `gains` a word's probability in each topic, over its chance in the document."""
    word, zero = table + start, repeats.like(0).splat()

    def add(topic: Value, total: Value) -> list[Value]:
        return [total + word.vector(topic) * weights.vector(topic)]

    def gain(topic: Value) -> None:
        gains[topic] = gains.vector(topic) + word.vector(topic) * factor

    [chance] = repeat(width.like(0), width, LANES, add, [zero])
    for distance in (1, 2, 4):
        chance += chance.shuffle(chance, [lane ^ distance for lane in range(LANES)])
    factor = (chance <= 1e-25).choose(zero, repeats.splat() / chance)
    repeat(width.like(0), width, LANES, gain)
