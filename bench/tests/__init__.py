"""Tests of the driver. They need neither Warploom nor its peers."""
