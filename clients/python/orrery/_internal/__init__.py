"""The implementation. Only what `orrery` itself exports is public."""
