"""The grammar: the compiler's parser, the printer, and the lossless tree that editing uses."""
