"""An input that ends, and can be read again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from stream_clda.errors import UserError
from stream_clda.sources.decoder import Decoder
from stream_clda.sources.records import Chunk, RecordError, TableError
from stream_clda.sources.source import ReadOptions
from topics_schema.posts import Batch


@dataclass(frozen=True)
class FiniteSource:
    """Its position is the number of records read."""

    name: str
    key: str
    options: ReadOptions
    chunks: Callable[[], Iterator[Chunk]]
    rereadable: bool = True  # a pipe or a generator is not
    live: bool = False
    origin: str | None = None  # names a file as it is now, whatever the options

    def rehearse(self) -> None:
        """Raise now what would stop the reading later, when a part is stored already."""
        for probe in self._probing():
            if not probe.may_stop:
                return

    def batches(self, position: str | None = None) -> Iterator[Batch]:
        decoder = Decoder(self.name, self.options, self._chunks if self.rereadable else None)
        done, count, checked = int(position or 0), 0, not self.options.group_field
        for chunk in self._chunks():
            old, new = chunk.split(max(0, done - count))
            count += len(chunk.records)
            if old.records:  # decoded again, as an id can depend on the earlier posts
                decoder.decode(old.records, old.place)
            if new.records:
                batch = decoder.decode(new.records, new.place)
                batch.position = str(count)
                if batch.posts and not checked and self.rereadable:
                    checked = decoder.saw_group or self._require_group()
                yield batch
        if count > done and not (checked or decoder.saw_group or self.rereadable):
            raise self._no_group()

    def _chunks(self) -> Iterator[Chunk]:
        """Damage that ends the reading is one last rejection, or an error if nothing was read."""
        last = None
        try:
            for last in self.chunks():
                yield last
        except RecordError as error:
            if last is None or isinstance(error, TableError):
                raise UserError(f"{self.name} cannot be read: {error}.") from None
            rest = RecordError(f"the rest cannot be read: {error}", error.excerpt)
            yield Chunk([rest], [last.numbers[-1]], f"after {last.unit}")
        except OSError as error:
            raise UserError(f"{self.name} cannot be read: {error.strerror or error}.") from None

    def _require_group(self) -> bool:
        if not any(probe.saw_group for probe in self._probing()):
            raise self._no_group()
        return True

    def _probing(self) -> Iterator[Decoder]:
        """A silent decoder, after each chunk of a reading of its own."""
        probe = Decoder(self.name, self.options, self._chunks)
        probe.reported = True
        for chunk in self._chunks():
            probe.decode(chunk.records, chunk.place)
            yield probe

    def _no_group(self) -> UserError:
        return UserError(
            f"No post in {self.name} has the field {self.options.group_field!r}. "
            "Check the name that --segment-by gives."
        )
