package io.rocecm.api;

/**
 * One device's own options for a connection, such as ring addresses. Its {@link QueuePairPort} defines them, and gets the
 * very object in {@link QueuePairPort#reserve}, on the endpoint's thread. So it can also carry a result back.
 */
public interface DeviceOptions {}
