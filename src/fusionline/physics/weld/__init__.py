"""A multi-pass arc weld in cross-section: its beads, their heat, and the hardness that they leave.

x runs across the weld from its centre line, and y from the root face up to the cap.
"""
