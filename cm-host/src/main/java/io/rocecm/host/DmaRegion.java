package io.rocecm.host;

/** Memory that a device reaches at a bus address. */
public record DmaRegion(DeviceChoice.Mapped place, int size, long busAddress) {}
