"""Arc welds and their creep life, as stages of a study."""
