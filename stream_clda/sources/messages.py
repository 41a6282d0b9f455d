"""Raw JSON messages to batches, and back."""

from collections.abc import Callable, Sequence

from stream_clda.sources.decoder import Decoder
from stream_clda.sources.exact import encode_batch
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
    ) -> Batch:
        """`place` and `fallback_id` take an index into `values`. A null value is ignored."""
        return self._decoder.decode(values, place, fallback_id)
