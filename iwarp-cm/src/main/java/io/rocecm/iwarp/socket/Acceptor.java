package io.rocecm.iwarp.socket;

import io.rocecm.api.ServiceAddress;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A listening socket. */
public interface Acceptor {
    /** From any thread. */
    ServiceAddress address();

    /** Passes on each connection that comes in, and tells of each that could not be taken. */
    void start(Consumer<TcpSocket> onAccepted, Runnable onFailure);

    /** While it is off, connections wait in TCP's queue. */
    void setAccepting(boolean on);

    /** Instead of {@link #start}, from any thread. */
    void discard();

    /** Completes when the port is free again. It may be called twice. */
    CompletableFuture<Void> close();
}
