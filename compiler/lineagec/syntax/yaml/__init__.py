"""YAML: the compiler's fast reader, the printer, and the lossless tree that editing uses."""
