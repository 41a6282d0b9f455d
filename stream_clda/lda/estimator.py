"""LDA with scikit-learn's interface, without needing scikit-learn."""

import inspect
import os
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from stream_clda.errors import UserError
from stream_clda.lda.fit import fit_lda
from stream_clda.lda.infer import fold_in, perplexity

_WHOLE = "a whole number"
_KINDS = {
    "max_iter": (Integral, _WHOLE),
    "doc_topic_prior": (Real, "a number"),
    "topic_word_prior": (Real, "a number"),
    "n_jobs": (Integral, _WHOLE),
}


class InputError(UserError, ValueError):
    """Bad counts or parameters. scikit-learn expects a ValueError."""


class NotFittedError(InputError, AttributeError):
    """The model was used before `fit`."""


class LDA:
    """Latent Dirichlet allocation by collapsed Gibbs sampling.

    Args:
        n_components: The number of topics.
        max_iter: The number of sweeps. None takes the default.
        doc_topic_prior: Alpha. None learns one for each topic.
        topic_word_prior: Beta. None is 0.01.
        random_state: A seed, a numpy generator, or None for a new seed in each fit.
        n_jobs: Threads, or -1 for all cores. The result does not depend on it.

    Attributes:
        components_: (topics, words) counts plus the prior.
        doc_topic_prior_: (topics,) alpha, as given or learned.
        n_iter_: The sweeps that ran.
    """

    def __init__(
        self,
        n_components: int = 10,
        *,
        max_iter: int | None = None,
        doc_topic_prior: float | None = None,
        topic_word_prior: float | None = 0.01,
        random_state: int | np.random.Generator | np.random.RandomState | None = 0,
        n_jobs: int | None = 1,
    ) -> None:
        self.n_components = n_components
        self.max_iter = max_iter
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, counts: Any, y: object = None) -> Self:
        """Learn topics from a dense or sparse (documents, words) matrix of counts."""
        self._check_parameters()
        counts = _as_counts(counts)
        if not counts.data.any():
            raise InputError(f"The counts, of shape {counts.shape}, hold no word. Give some text.")
        beta = 0.01 if self.topic_word_prior is None else float(self.topic_word_prior)
        try:
            fit = fit_lda(
                counts,
                int(self.n_components),
                sweeps=self.max_iter,
                alpha=self.doc_topic_prior,
                beta=beta,
                seed=self._seed(),
                threads=self._threads(),
            )
        except UserError as error:
            raise InputError(*error.args) from None
        self.components_ = fit.topic_word.astype(np.float64) + beta
        self.doc_topic_prior_, self.topic_word_prior_ = fit.alpha, beta
        self.n_iter_, self.n_features_in_ = fit.sweeps, counts.shape[1]
        return self

    def transform(self, counts: Any) -> NDArray[np.float64]:
        """Each document's topic mixture, (documents, topics). Rows add up to 1."""
        mixtures = fold_in(*self._inference(counts)).astype(np.float64)
        mixtures /= mixtures.sum(axis=1, keepdims=True)
        return mixtures

    def fit_transform(self, counts: Any, y: object = None) -> NDArray[np.float64]:
        """`fit`, then `transform`."""
        return self.fit(counts).transform(counts)

    def perplexity(self, counts: Any) -> float:
        """Lower is better. Half of each document sets its mixture, and the rest is scored."""
        return perplexity(*self._inference(counts))

    def score(self, counts: Any, y: object = None) -> float:
        """The mean log-likelihood of a token, as in `perplexity`. Higher is better."""
        return float(-np.log(self.perplexity(counts)))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Names for the columns of `transform`."""
        self._check_fitted()
        return np.array([f"lda{topic}" for topic in range(len(self.components_))], object)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **parameters: Any) -> Self:
        """Change the constructor's arguments."""
        known = self.get_params()
        if unknown := parameters.keys() - known.keys():
            raise InputError(f"LDA has no parameter {min(unknown)}. Use {', '.join(known)}.")
        vars(self).update(parameters)
        return self

    def __repr__(self) -> str:
        parameters = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({parameters})"

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so it is installed."""
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(),
            input_tags=InputTags(sparse=True, positive_only=True),
        )

    def _check_parameters(self) -> None:
        if not isinstance(self.n_components, Integral):
            raise InputError(f"n_components is {self.n_components!r}. Give {_WHOLE}.")
        for name, (kind, wanted) in _KINDS.items():
            if (value := getattr(self, name)) is not None and not isinstance(value, kind):
                raise InputError(f"{name} is {value!r}. Give {wanted} or None.")

    def _seed(self) -> int:
        try:
            return int(np.random.default_rng(self.random_state).integers(2**63))
        except TypeError, ValueError:
            raise InputError(
                f"random_state is {self.random_state!r}. Give {_WHOLE} from 0 up, or None."
            ) from None

    def _threads(self) -> int:
        """As in joblib, -1 is all cores and -2 all but one."""
        if self.n_jobs == 0:
            raise InputError("n_jobs is 0. Give a number of threads, or -1 for all cores.")
        jobs = int(self.n_jobs or 1)
        return jobs if jobs > 0 else (os.cpu_count() or 1) + 1 + jobs

    def _check_fitted(self) -> None:
        if not hasattr(self, "components_"):
            raise NotFittedError("This LDA is not fitted yet. Call fit first.")

    def _inference(
        self, counts: Any
    ) -> tuple[sparse.csr_matrix, NDArray[np.float64], NDArray[np.float64]]:
        self._check_fitted()
        counts = _as_counts(counts)
        if counts.shape[1] != self.n_features_in_:
            raise InputError(
                f"The counts have {counts.shape[1]:,} words, but the model has "
                f"{self.n_features_in_:,}. Count with the vocabulary that it was fitted on."
            )
        topic_word = self.components_ / self.components_.sum(axis=1, keepdims=True)
        return counts, topic_word, self.doc_topic_prior_


def _as_counts(matrix: Any) -> sparse.csr_matrix:
    fix = "Give a (documents, words) matrix of counts, as CountVectorizer makes."
    try:
        matrix = matrix if sparse.issparse(matrix) else np.asarray(matrix, np.float64)
    except TypeError, ValueError:
        raise InputError(f"The input is not a matrix of numbers. {fix}") from None
    if matrix.ndim != 2:
        raise InputError(f"The input has {matrix.ndim} dimensions, not 2. {fix}")
    counts = sparse.csr_matrix(matrix, dtype=np.float64)
    is_count = (counts.data >= 0) & (counts.data < 2**53) & (counts.data == np.rint(counts.data))
    if not is_count.all():
        raise InputError(f"The input holds {counts.data[~is_count][0]:g}, not a count. {fix}")
    return counts
