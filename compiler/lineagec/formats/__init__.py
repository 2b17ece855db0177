"""Facts about other tools' formats, which both a reader and a back end need."""
