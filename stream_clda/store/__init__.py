"""The state folder: RocksDB keys, atomic writes and the format version."""
