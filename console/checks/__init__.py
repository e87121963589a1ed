"""Checks: each judges one answer, and says what it found."""
