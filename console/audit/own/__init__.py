"""The four questions, asked of our own store and worked out from its rows each time."""
