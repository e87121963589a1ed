"""The models that the lab knows, from registry.toml."""
