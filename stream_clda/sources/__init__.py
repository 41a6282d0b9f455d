"""Files, platform formats, live feeds and the simulated stream, as batches of posts."""
