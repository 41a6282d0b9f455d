"""Live feeds, which reconnect and resume from a saved cursor."""
