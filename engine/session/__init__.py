"""Open files, and the searches on their holes."""
