"""From facts to a script: findings, the writers and Claude's client."""
