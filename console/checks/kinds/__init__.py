"""One module for each `kind` of check, named after it, with its class bound to `CHECK`."""
