"""Connecting the extension, the browsers and the daemon."""
