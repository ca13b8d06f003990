"""What an image's pixels show."""
