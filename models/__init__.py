"""The scripts that fit the tables in `tables/`. Run them from the repository's root."""
