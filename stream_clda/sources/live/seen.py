"""Which of Mastodon's statuses have been passed on."""

from collections import OrderedDict

# A stream is not quite in id order, so a gap is filled from this many statuses back.
_REWIND = 20
_REMEMBERED = 50_000


def id_order(status_id: str) -> tuple[int, str]:
    return len(status_id), status_id


class SeenStatuses:
    """Its position is the newest few ids."""

    def __init__(self, position: str | None) -> None:
        self._newest = position.split() if position else []
        self._versions = OrderedDict.fromkeys((status_id, "") for status_id in self._newest)

    @property
    def position(self) -> str | None:
        return " ".join(self._newest) or None

    @property
    def resume_after(self) -> str | None:
        return self._newest[0] if self._newest else None

    def add(self, status_id: str, edited_at: str) -> bool:
        """Whether this version of the status is new."""
        if (status_id, edited_at[:40]) in self._versions:
            return False
        self._versions[status_id, edited_at[:40]] = None
        if len(self._versions) > _REMEMBERED:
            self._versions.popitem(last=False)
        # A post that federates late has an old id, and must not send the next filling back there.
        if not self._newest or id_order(status_id) > id_order(self._newest[-1]):
            self._newest = [*self._newest[1 - _REWIND :], status_id]
        elif id_order(status_id) > id_order(self._newest[0]):
            self._newest = sorted({*self._newest, status_id}, key=id_order)[-_REWIND:]
        return True
