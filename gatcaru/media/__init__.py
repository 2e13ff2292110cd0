"""Decoding and cutting. No other part imports PyAV."""
