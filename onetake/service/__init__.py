"""`onetake up` and `onetake worker`: the parts that run unattended, and what keeps them running."""
