"""SQL scripts to a Draft: `script` cuts them up, `statements` reads each part, `importer` runs them."""
