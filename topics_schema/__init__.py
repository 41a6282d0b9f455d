"""Every record that is stored or sent. Light enough for any producer to import."""
