"""Raw JSON messages to batches, and back."""

from collections.abc import Callable, Sequence

from stream_clda.sources.decoder import Decoder
from stream_clda.sources.exact import encode_batch
from stream_clda.sources.records import RecordError
from stream_clda.sources.source import ReadOptions
from topics_schema.posts import Batch

__all__ = ["MessageDecoder", "encode_batch"]


class MessageDecoder:
    """Decodes as JSON Lines are decoded. A message's result does not depend on the others."""

    def __init__(self, source: str, options: ReadOptions) -> None:
        self._decoder = Decoder(source, options)

    def decode(
        self,
        values: Sequence[bytes | None],
        place: Callable[[int], str],
        fallback_id: Callable[[int], str],
        clock: int | None = None,
    ) -> Batch:
        """`place` and `fallback_id` take an index into `values`. `clock` stands for now."""
        records = [RecordError("its value is null") if value is None else value for value in values]
        return self._decoder.decode(records, place, fallback_id, clock)
