"""The benchmarks of the Python client. The program solvent_bench runs them."""
