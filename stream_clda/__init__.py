"""Topics of an endless stream of posts. Each name is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING

from stream_clda.errors import UserError

if TYPE_CHECKING:
    from stream_clda.lda.estimator import LDA
    from stream_clda.model import CLDA
    from stream_clda.sources.bag_of_words import read_ldac, read_uci

__all__ = ["CLDA", "LDA", "UserError", "read_ldac", "read_uci"]

_MODULES = {
    "CLDA": "model",
    "LDA": "lda.estimator",
    "read_ldac": "sources.bag_of_words",
    "read_uci": "sources.bag_of_words",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
