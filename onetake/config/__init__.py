"""onetake.toml: one module for each kind of section."""
