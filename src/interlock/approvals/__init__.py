"""Letting a finding through: how a person grants it, where it is stored, and what it covers."""
