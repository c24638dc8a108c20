"""The measurements. Each takes a session and returns a table."""
