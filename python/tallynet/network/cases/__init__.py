"""Tables of cases, as the core takes them: a state number for each cell."""
