"""A model of the user's own, on a server that speaks OpenAI's protocol."""
