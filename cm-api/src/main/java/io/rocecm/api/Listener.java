package io.rocecm.api;

/** A service that takes requests. */
public interface Listener extends AutoCloseable {
    ServiceAddress address();

    /** Stops listening and rejects the requests that are still undecided. Accepted connections live on. */
    @Override
    void close();
}
