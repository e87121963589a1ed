"""A model's files: where they are, fetching them, and what they are."""
