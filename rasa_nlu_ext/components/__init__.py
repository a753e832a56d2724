"""Thin Rasa adapters; the only package that imports Rasa."""
