"""Describing many sources: the job, the processes that share it, and going on after a stop."""
