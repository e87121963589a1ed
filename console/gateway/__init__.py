"""An OpenAI-compatible relay that records every request and respects the device's queue."""
