"""The models that the lab knows, from registry.toml."""

# The device of this machine.
LOCAL = "local"
