"""One file a rule, with its documentation."""
