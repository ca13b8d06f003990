"""The one place that writes prose, from the record alone. Its strings are in `locales`."""
