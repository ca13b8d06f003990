"""Snapshots and image bytes from files and addresses."""
