"""Mends errors in an assistant's code: a small patch, proved in a throwaway worktree, left as a branch."""
