"""The segmenter, the fit and the merger, joined by Kafka inside a Faust worker."""
