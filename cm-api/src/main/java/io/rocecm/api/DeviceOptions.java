package io.rocecm.api;

/** One device's own options for a connection, such as ring addresses. Its {@link QueuePairPort} defines them. */
public interface DeviceOptions {}
