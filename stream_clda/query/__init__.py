"""The one read model: every table, export and route gets its figures here."""
