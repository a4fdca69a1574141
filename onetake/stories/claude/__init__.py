"""Claude: one metered, structured call, and the material that prompts carry."""
