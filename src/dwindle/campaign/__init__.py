"""A campaign: commands, events, the SQLite store, and what each viewer sees."""
