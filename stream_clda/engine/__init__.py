"""Windows, the segmenter, the fit, the merger, and the embedded loop that joins them."""
