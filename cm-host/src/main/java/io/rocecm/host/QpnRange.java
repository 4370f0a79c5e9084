package io.rocecm.host;

/** Queue-pair numbers, both ends included. */
public record QpnRange(int first, int last) {}
