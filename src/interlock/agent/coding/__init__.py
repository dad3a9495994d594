"""The coding agent of `interlock run`: the loop, with a worktree for its tools and the gates for its hooks."""
