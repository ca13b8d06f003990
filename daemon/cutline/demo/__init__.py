"""The sample page, and a browser that shows it with the extension at work."""
