"""Arguments, output and the one error boundary."""
