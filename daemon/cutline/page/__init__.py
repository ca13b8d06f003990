"""What a page's structure, layout and words say about its images."""
