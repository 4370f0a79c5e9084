package io.rocecm.api;

/** How a connection was made. Later releases may add more. */
public enum Protocol {
    ROCE,
    IWARP
}
