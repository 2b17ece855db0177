"""The intermediate representation: plain data, no I/O."""
