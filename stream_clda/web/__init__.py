"""The web view, its JSON API and the offline report."""
