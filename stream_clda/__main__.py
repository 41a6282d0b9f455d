"""`python -m stream_clda` is `stream-clda`."""

from stream_clda.cli import main

main()
