"""What the Python test suites share: real servers, raw stubs and reference answers."""
