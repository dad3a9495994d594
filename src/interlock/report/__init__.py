"""The report of what became of the tests, with findings and approvals: its content, its Markdown and its page."""
