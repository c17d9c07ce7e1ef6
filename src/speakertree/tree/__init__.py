"""The speaker tree: BIC agglomeration, search and export."""
