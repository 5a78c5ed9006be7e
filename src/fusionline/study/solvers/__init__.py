"""What function and command stages need: their sources, their programs, and the files that they use."""
