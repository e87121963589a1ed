"""Who holds a device, and who waits for it."""
