"""Clients of rocecm. Only ``rocecm.cocotb``, which is not imported here, needs more than the standard library."""
