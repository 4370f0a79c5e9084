package io.rocecm.host;

/** What only one of the two protocols has. */
public sealed interface ProtocolSettings permits RoceSettings, IwarpSettings {}
