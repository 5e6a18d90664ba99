"""The operations: their rules for shapes and dtypes, and the steps that they become."""
