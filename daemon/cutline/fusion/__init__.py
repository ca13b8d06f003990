"""Where the page's words meet the pixels."""
