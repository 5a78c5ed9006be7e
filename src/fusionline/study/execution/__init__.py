"""Running stages, and finding their stored runs again."""
