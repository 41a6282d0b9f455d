"""File formats, each as chunks of records."""
