"""The pictures that the user has kept, and finding them again."""
