"""The parts of a study's reports that are about welds."""
