"""English text read into nouns, senses and relations."""
