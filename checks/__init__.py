"""Rules, numbers and the verdict table. Pure: no model, clock, network or store."""
