"""Figures as values, and their drawing."""
