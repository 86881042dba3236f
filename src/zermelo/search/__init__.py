"""Looks ahead from one position: alpha-beta for proofs, sampling for estimates."""
