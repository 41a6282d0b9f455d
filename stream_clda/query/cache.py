"""Remembers what is costly to work out, until the merger decides something new."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

from stream_clda.store.state import Store

_CAPACITY = 24
_lock = Lock()
_by_store: WeakKeyDictionary[Store, OrderedDict[Hashable, Any]] = WeakKeyDictionary()


def remembered[Value](store: Store, key: Hashable, compute: Callable[[], Value]) -> Value:
    """Threads share the values, so none may be changed. None may hold a post's text either."""
    key = store.generation.get(), key  # a cleared state counts its decisions from 1 again
    with _lock:
        values = _by_store.setdefault(store, OrderedDict())
        if key in values:
            values.move_to_end(key)
            known: Value = values[key]
            return known
    value = compute()  # outside the lock, so that a slow query holds up no other
    with _lock:
        values[key] = value
        if len(values) > _CAPACITY:
            values.popitem(last=False)
    return value
