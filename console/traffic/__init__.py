"""Requests: recording them as they happen, sending the lab's own, and reading them back."""
