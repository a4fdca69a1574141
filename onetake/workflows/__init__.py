"""What happens, in what order.

Workflows remember nothing that matters: they ask the ledger what is left and do that. So a start,
a reset, a restart and a continue-as-new are all the same thing, a resume.
"""
