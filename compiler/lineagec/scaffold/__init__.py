"""What `lineagec init` writes."""
