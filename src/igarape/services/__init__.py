"""The servers that Igarapé starts, and the timetables and webhooks of scheduled studies."""
