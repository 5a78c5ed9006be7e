"""Campaigns by hand: from the cells of a sheet to the ledger, and from the ledger to an answer."""
