"""Directives, the domain and whole builds."""
