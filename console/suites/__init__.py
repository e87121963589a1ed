"""Suites: from suite.toml to cases that need nothing more from the disk."""
