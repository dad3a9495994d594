"""The `symbol` and `callers` look-ups, and the MCP server that offers them."""
