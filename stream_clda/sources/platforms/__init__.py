"""The platforms' own records, recognised by their keys."""

from stream_clda.sources.platforms import bluesky, forums, mastodon, x
from stream_clda.sources.platforms.platform import Platform

_PLATFORMS = (*x.PLATFORMS, *bluesky.PLATFORMS, *mastodon.PLATFORMS, *forums.PLATFORMS)


def recognise(keys: tuple[str, ...]) -> Platform | None:
    present = set(keys)
    return next((platform for platform in _PLATFORMS if platform.matches(present)), None)
