"""Applying rules to text."""
