"""The reader of a live database. It writes the catalogue out as SQL, in memory, for the reader of SQL."""
