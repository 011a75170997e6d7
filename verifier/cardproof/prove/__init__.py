"""Decides claims: searches find evidence, and the kernel judges it."""
