"""The benchmark's driver. `main` is the place to start reading."""
