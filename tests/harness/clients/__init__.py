"""Programs that browse the schema `shop` with one client library each, and print what they see as JSON."""
