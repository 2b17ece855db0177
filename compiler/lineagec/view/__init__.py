"""What `lineagec view` runs: a server for the lineage page, and a watcher that keeps the page current."""
