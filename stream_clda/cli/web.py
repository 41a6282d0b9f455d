"""`serve` and `report`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from stream_clda.cli.options import Address, Location
from stream_clda.errors import UserError

logger = logging.getLogger(__name__)


def serve(location: Location, address: Address) -> None:
    """Serve the web view and its JSON API."""
    from stream_clda.web import server

    with location.backend(follow=True) as backend:
        server.serve(backend, address.host, address.port)


def report(
    location: Location,
    out: Annotated[Path, Option(metavar="FILE", help="The HTML file to write.")],
) -> None:
    """Write the timeline and topics as one offline HTML file."""
    from stream_clda.query.view import View
    from stream_clda.web.report import render_report

    with location.store() as store:
        page = render_report(View(store))
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(page.encode())
    except OSError as error:
        raise UserError(f"Cannot write {out}: {error.strerror}. Choose another --out.") from None
    logger.info("Wrote %s", out)
