import struct
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream_clda.errors import UserError
from stream_clda.store.inbox import Inbox
from stream_clda.store.state import FORMAT_VERSION, Store
from stream_clda.store.table import Table, encode_key
from stream_clda.store.word_index import Postings
from topics_schema.commands import Hide
from topics_schema.models import SegmentId

KEYS = st.tuples(st.integers(-(2**62), 2**62), st.text(max_size=3), st.integers(0, 9))


@given(KEYS, KEYS)
def test_encoded_keys_sort_as_the_keys_do(first, second):
    assert (encode_key(first) < encode_key(second)) == (first < second)


def test_a_scan_keeps_to_its_range_and_its_table(tmp_path):
    with Store(tmp_path, writable=True) as store:
        before, numbers, after = (Table(store.database, p, int) for p in (b"1", b"2", b"3"))
        with store.transaction():
            for number in range(-3, 4):
                for each in (before, numbers, after):
                    each.put(number, number if each is numbers else 99)
        assert list(numbers.scan(-1, 2)) == [-1, 0, 1]
        assert list(numbers.scan(-1, 2, backwards=True)) == [1, 0, -1]
        assert list(numbers.scan(2, -1)) == []
        assert (numbers.last(), numbers.last(high=-3)) == (3, None)


def test_a_failed_transaction_writes_nothing(tmp_path):
    with Store(tmp_path, writable=True) as store:
        remembering = Table(store.database, b"1", int, remember=4)
        with pytest.raises(KeyboardInterrupt), store.transaction():
            remembering.put("key", 1)
            with store.transaction():
                store.positions.put("file", "10")
            raise KeyboardInterrupt
        assert (remembering.get("key"), store.positions.get("file")) == (None, None)


def test_a_reader_sees_new_writes_when_it_catches_up(tmp_path):
    with Store(tmp_path, writable=True) as writer, Store(tmp_path) as reader:
        with writer.transaction():
            writer.positions.put("file", "10")
        assert reader.positions.get("file") is None
        reader.database.catch_up()
        assert reader.positions.get("file") == "10"


def test_a_state_of_a_later_format_is_refused(tmp_path):
    with Store(tmp_path, writable=True) as store, store.transaction():
        Table(store.database, b"F", int).put((), FORMAT_VERSION + 1)
    for writable in (False, True):
        with pytest.raises(UserError, match="Upgrade stream-clda"):
            Store(tmp_path, writable=writable)


def test_a_reader_sees_what_a_writer_saved_just_before_it_closed(tmp_path):
    with Store(tmp_path, writable=True) as writer:
        with writer.transaction():
            writer.positions.put("file", "10")
        reader = Store(tmp_path)
        with writer.transaction():
            writer.positions.put("file", "20")
    with reader:
        reader.database.catch_up()
        assert reader.positions.get("file") == "20"


def test_the_word_index_finds_each_word_of_every_page_and_no_other(tmp_path):
    uses = {f"w{n:03}é": tuple(range(n, n + n % 3 + 1)) for n in range(600)}
    offsets = [0, *accumulate(map(len, uses.values()))]
    numbers = (offsets, [place for places in uses.values() for place in places])
    postings = Postings(list(uses), *(struct.pack(f"<{len(n)}I", *n) for n in numbers))
    segment = SegmentId(0, 1)
    with Store(tmp_path, writable=True) as store:
        with store.transaction():
            store.word_index.put(segment, postings)
        assert {word: store.word_index.places(segment, word) for word in uses} == uses
        assert [store.word_index.count(segment, word) for word in ("a", "w300", "z")] == [0, 0, 0]
        with store.transaction():
            store.word_index.put(segment, Postings([], bytes(4), b""))
        assert not list(Table(store.database, b"v", object).scan())


def test_a_malformed_command_is_refused_and_the_next_is_answered(tmp_path):
    inbox = Inbox(tmp_path)
    wrong, right = inbox.post(Hide("seven", True)), inbox.post(Hide(7, True))
    inbox.answer(lambda command: f"hid {command.topic}")
    assert inbox.reply(right) == "hid 7"
    with pytest.raises(UserError, match="cannot read that command"):
        inbox.reply(wrong)


def test_clearing_a_state_removes_its_replays(tmp_path):
    (tmp_path / "replays" / "1" / "db").mkdir(parents=True)
    with Store(tmp_path, writable=True) as store:
        store.clear()
    assert not list((tmp_path / "replays").iterdir())
