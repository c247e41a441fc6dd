"""Latency, memory and cost on this device."""
