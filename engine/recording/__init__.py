"""What a search did: its history by moment, and its trace on disk."""
