"""Cuts, KTS, the knapsack and selection: arrays in, intervals out."""
