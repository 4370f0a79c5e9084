package io.rocecm.api;

/**
 * A service that takes requests until it or its endpoint is closed. Thread-safe. Only this library implements it:
 * later releases may add methods.
 */
public interface Listener extends AutoCloseable {
    /** Where it listens; the host may be a wildcard. */
    ServiceAddress address();

    /**
     * Stops listening and rejects the requests that are still undecided. Accepted connections live on, and a RoCE endpoint
     * keeps UDP port 4791 of the address. Closing again does nothing.
     */
    @Override
    void close();
}
