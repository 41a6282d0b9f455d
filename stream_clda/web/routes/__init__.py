"""The JSON API. Every figure in it comes from `stream_clda.query`."""
