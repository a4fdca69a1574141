"""What happens next, and when. The ledger decides what is allowed, and remembers what happened.

Each step finds its work done if it was, so a start, a reset and a restart are all a resume.
"""
