"""Talking to a server: connections, deadlines, retries, leases and threads."""
