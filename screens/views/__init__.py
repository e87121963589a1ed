"""The six views, and the pages that they open."""
