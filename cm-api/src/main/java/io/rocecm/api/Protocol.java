package io.rocecm.api;

/** How a connection was made. */
public enum Protocol {
    ROCE,
    IWARP
}
