"""The messages of solvent.v1, written by scripts/generate-python. Do not edit."""
