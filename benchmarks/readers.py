"""Posts a CPU second and peak memory for each reader, on real tweets written in each format."""

import csv
import gzip
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from datetime import datetime
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import print_table, run

Post = dict[str, Any]
Writer = Callable[[Path, Iterable[Post]], None]

# Peak memory is read in the child, whose high-water mark starts afresh with its program.
_PROBE = """
import sys, time
from stream_clda.sources.inputs import open_inputs
from stream_clda.sources.source import ReadOptions
def read(name):
    return sum(len(batch.posts) for batch in open_inputs([name], ReadOptions())[0].batches())
read(sys.argv[1])  # a few posts, so that imports are not timed
started = time.process_time()
posts = read(sys.argv[2])
seconds = time.process_time() - started
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(posts, seconds, int(peak.split()[1]) / 1024)
"""


def main(shared: Path, quick: bool) -> None:
    with gzip.open(shared / "data/corpora/congress_2020.jsonl.gz") as file:
        posts = [json.loads(line) for line in file]
    count = 20_000 if quick else 200_000
    with TemporaryDirectory() as folder:
        header = ["Reader", "Posts a CPU second", "pandas", f"Peak MB, {count:,} posts"]
        rows = (_file_row(name, Path(folder), posts, count, quick) for name in FORMATS)
        print_table("Files", header + ([] if quick else ["Peak MB, 4 times as many"]), rows)
    print_table("In memory", ["Reader", "Posts a CPU second"], _memory_rows(posts[:count]))
    print_table("Live, from a local server", ["Reader", "Posts a CPU second"], _live(posts[:count]))


def _file_row(name: str, folder: Path, posts: list[Post], count: int, quick: bool) -> list[Any]:
    suffix, write = FORMATS[name]
    small, path = folder / f"small.{suffix}", folder / f"posts.{suffix}"
    write(small, posts[:: len(posts) // 50])
    row: list[Any] = [name]
    for size in [count] if quick else [count, count if suffix == "xlsx" else 4 * count]:
        write(path, islice(cycle(posts), size))
        with path.open("rb") as file:
            command = [sys.executable, "-c", _PROBE, small, "-" if name == STDIN else path]
            read, seconds, peak = map(float, subprocess.check_output(command, stdin=file).split())
        assert read == size, (name, read)
        if len(row) == 1:
            row += [size / seconds, _pandas_speed(name, path), peak]
        else:
            row.append(peak if size > count else "")
    return row


def _pandas_speed(name: str, path: Path) -> float | str:
    """The same job: rows as objects, with their times parsed."""
    import pandas

    readers = {
        "JSON Lines": partial(pandas.read_json, lines=True, dtype=False),
        "CSV": partial(pandas.read_csv, dtype=str),
    }
    if name not in readers:
        return ""
    started = time.process_time()
    frame = readers[name](path)
    frame["time"] = pandas.to_datetime(frame["time"]).astype("int64")
    return len(frame.to_dict("records")) / (time.process_time() - started)


def _memory_rows(posts: list[Post]) -> Iterator[tuple[str, float]]:
    import pandas
    import polars

    from stream_clda.sources.messages import MessageDecoder, encode_batch
    from stream_clda.sources.source import ReadOptions
    from stream_clda.sources.tables import open_table

    def decode(values: list[bytes]) -> Iterator[Any]:
        decoder = MessageDecoder("posts", ReadOptions())
        return (decoder.decode(values[n : n + 5000], str, str) for n in range(0, len(values), 5000))

    plain = [json.dumps(post).encode() for post in posts]
    exact = [value for batch in decode(plain) for value in encode_batch(batch)]
    yield "Kafka messages", _speed(decode(plain), len(posts))
    yield "Kafka messages from `produce`", _speed(decode(exact), len(posts))
    for name, make in {
        "dicts": list,
        "polars": polars.DataFrame,
        "pandas": pandas.DataFrame,
    }.items():
        yield name, _speed(open_table(make(posts), ReadOptions()).batches(), len(posts))


def _live(posts: list[Post]) -> Iterator[tuple[str, float]]:
    """The server is another process, so its time is not counted."""
    import multiprocessing
    import socket

    from stream_clda.sources.inputs import open_inputs
    from stream_clda.sources.source import ReadOptions

    with socket.create_server(("127.0.0.1", 0)) as listener:
        context = multiprocessing.get_context("spawn")
        server = context.Process(target=_serve, args=(listener, posts), daemon=True)
        server.start()
        for name, scheme in (("Bluesky", "ws"), ("Mastodon", "http")):
            address = f"{name.lower()}:{scheme}://127.0.0.1:{listener.getsockname()[1]}"
            yield name, _speed(open_inputs([address], ReadOptions())[0].batches(), len(posts))
        server.kill()


def _serve(listener: Any, posts: list[Post]) -> None:
    import asyncio

    from aiohttp import web

    frames = [json.dumps(_jetstream(post, seq)) for seq, post in enumerate(posts, 1)]
    events = "".join(f"event: update\ndata: {json.dumps(_status(post))}\n\n" for post in posts)

    async def jetstream(request: web.Request) -> Any:
        await (socket := web.WebSocketResponse()).prepare(request)
        for frame in frames:
            await socket.send_str(frame)
        await asyncio.sleep(600)

    async def mastodon(request: web.Request) -> Any:
        await (stream := web.StreamResponse()).prepare(request)
        await stream.write(events.encode())
        await asyncio.sleep(600)

    app = web.Application()
    app.add_routes([web.get("/xrpc/{_}", jetstream), web.get("/api/v1/streaming/public", mastodon)])
    web.run_app(app, sock=listener, print=None)


def _speed(batches: Iterator[Any], count: int) -> float:
    started, read = time.process_time(), 0
    while read < count:
        read += len(next(batches).posts)
    return count / (time.process_time() - started)


def _write_lines(shape: Callable[[Post], Post], opener: Any = open) -> Writer:
    def write(path: Path, posts: Iterable[Post]) -> None:
        with opener(path, "wt", encoding="utf-8") as file:
            file.writelines(json.dumps(shape(post), ensure_ascii=False) + "\n" for post in posts)

    return write


def _write_csv(shape: Callable[[Post], Post], encoding: str = "utf-8") -> Writer:
    def write(path: Path, posts: Iterable[Post]) -> None:
        rows = list(map(shape, posts))
        with path.open("w", newline="", encoding=encoding) as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)

    return write


def _write_frame(method: str, **options: Any) -> Writer:
    def write(path: Path, posts: Iterable[Post]) -> None:
        import polars

        getattr(polars.DataFrame(list(posts)), method)(path, **options)

    return write


def _write_workbook(path: Path, posts: Iterable[Post]) -> None:
    from xlsxwriter import Workbook

    with Workbook(path, {"strings_to_urls": False, "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "time", "text"])
        for row, post in enumerate(posts, 1):
            sheet.write_row(row, 0, [post["id"], post["time"], post["text"]])


def _spelled(post: Post, pattern: str) -> str:
    return datetime.fromisoformat(post["time"]).strftime(pattern)


def _seconds(post: Post) -> int:
    return int(datetime.fromisoformat(post["time"]).timestamp())


def _tweet(post: Post) -> Post:
    created = _spelled(post, "%a %b %d %H:%M:%S +0000 %Y")
    return {"id_str": post["id"], "created_at": created, "full_text": post["text"]}


def _tweet_v2(post: Post) -> Post:
    fields = {"id": post["id"], "created_at": post["time"], "text": post["text"]}
    return fields | {"edit_history_tweet_ids": [post["id"]]}


def _comment(post: Post) -> Post:
    return {"id": post["id"], "created_utc": _seconds(post), "body": post["text"], "subreddit": "a"}


def _item(post: Post) -> Post:
    return post | {"time": _seconds(post), "type": "comment", "by": "a"}


def _status(post: Post) -> Post:
    fields = {"id": post["id"], "created_at": post["time"], "content": f"<p>{post['text']}</p>"}
    return fields | {"spoiler_text": "", "account": {"acct": "a"}}


def _jetstream(post: Post, seq: int = 1) -> Post:
    event = {"$type": "network.bsky.jetstream.subscribeEvents#commit", "seq": seq, "did": "did:a"}
    event |= {"time": post["time"], "operation": "create", "collection": "app.bsky.feed.post"}
    event |= {"rkey": post["id"], "record": {"text": post["text"], "langs": ["en"]}}
    return {"$type": "message", "payload": event}


def _day_first(post: Post) -> Post:
    return post | {"time": _spelled(post, "%d/%m/%Y %H:%M")}


STDIN = "Standard input"
FORMATS: dict[str, tuple[str, Writer]] = {
    "JSON Lines": ("jsonl", _write_lines(dict)),
    "JSON Lines, gzip": ("gz", _write_lines(dict, partial(gzip.open, compresslevel=3))),
    "JSON Lines, zstd": ("zst", _write_lines(dict, zstd.open)),
    "JSON Lines, no ids": ("jsonl", _write_lines(lambda p: {k: p[k] for k in ("time", "text")})),
    STDIN: ("jsonl", _write_lines(dict)),
    "JSON array": ("json", _write_frame("write_json")),
    "CSV": ("csv", _write_csv(dict)),
    "CSV, UTF-16": ("csv", _write_csv(dict, "utf-16")),
    "CSV, day-first dates": ("csv", _write_csv(_day_first)),
    "Parquet": ("parquet", _write_frame("write_parquet", row_group_size=20_000)),
    "xlsx": ("xlsx", _write_workbook),
    "X v1.1": ("jsonl", _write_lines(_tweet)),
    "X v2": ("jsonl", _write_lines(_tweet_v2)),
    "Reddit": ("jsonl", _write_lines(_comment)),
    "Hacker News": ("jsonl", _write_lines(_item)),
    "Mastodon": ("jsonl", _write_lines(_status)),
    "Jetstream": ("jsonl", _write_lines(_jetstream)),
}

if __name__ == "__main__":
    run(main)
