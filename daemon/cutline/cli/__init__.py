"""The cutline command, one file a subcommand."""
