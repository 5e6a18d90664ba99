"""The operations: their rules for shapes and dtypes, and their public methods."""
