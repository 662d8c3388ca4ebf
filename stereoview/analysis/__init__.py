"""Measurements on fields: arrays in, arrays out."""
