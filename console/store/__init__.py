"""The SQLite store, and the kernel locks that say which of its writers are alive."""
