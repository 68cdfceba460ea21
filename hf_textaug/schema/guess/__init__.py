"""All guessing about what columns mean. It goes by names and types, and by rows where some are given."""
