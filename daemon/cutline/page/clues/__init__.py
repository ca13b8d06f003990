"""The clues that a passage is an image's caption, by what they look at."""
