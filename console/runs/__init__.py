"""Runs: planned whole, executed a trial at a time, and summarised from what is stored."""
