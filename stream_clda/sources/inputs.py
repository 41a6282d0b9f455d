"""From the inputs that a user names to sources."""

from collections.abc import Sequence

from stream_clda.errors import UserError
from stream_clda.sources.files import open_files
from stream_clda.sources.source import ReadOptions, Source
from stream_clda.sources.stdin import StandardInput


def open_inputs(inputs: Sequence[str], options: ReadOptions) -> list[Source]:
    """Sources for files, folders, globs, `-`, `bluesky` and `mastodon:HOST`. None is read yet."""
    _check_encoding(options.encoding or "utf-8")
    sources = [source for name in inputs for source in _open(name, options)]
    if inputs and not sources:
        raise UserError(f"{inputs[0]} is a state, and no input. Give it with --state.")
    return list({source.key: source for source in sources}.values())


def _open(name: str, options: ReadOptions) -> Sequence[Source]:
    if name == "-":
        return [StandardInput(options)]
    service, _, address = name.partition(":")
    if service in ("bluesky", "mastodon"):
        return [_open_feed(service, address, options)]
    if "://" in name:
        raise UserError(
            "A web address is not an input. Download it, or use bluesky or mastodon:HOST."
        )
    return open_files(name, options)


def _open_feed(service: str, address: str, options: ReadOptions) -> Source:
    from stream_clda.sources.live.bluesky import Jetstream
    from stream_clda.sources.live.mastodon import Mastodon
    from stream_clda.sources.live.source import LiveSource

    return LiveSource(Jetstream(address) if service == "bluesky" else Mastodon(address), options)


def _check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding, "replace")
    except LookupError, UnicodeError:
        raise UserError(f"{encoding!r} is not an encoding. Try utf-8, utf-16 or cp1252.") from None
