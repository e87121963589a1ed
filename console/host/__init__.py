"""This machine. All that differs between macOS and Linux, the sandbox aside, is in here."""
