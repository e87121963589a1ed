"""The OpenAI-compatible wire format. Nothing here does I/O."""
