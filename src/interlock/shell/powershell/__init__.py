"""Reads PowerShell. Each cmdlet becomes the POSIX command with the same effect, so the same rules judge both."""
