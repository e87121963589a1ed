"""Can a record be believed? Four questions, asked of our store or of another system's log."""
