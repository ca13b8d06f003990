"""The daemon that the extension talks to."""
