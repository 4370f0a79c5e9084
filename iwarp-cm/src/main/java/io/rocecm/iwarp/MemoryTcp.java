package io.rocecm.iwarp;

import io.rocecm.api.Scheduler;
import io.rocecm.iwarp.socket.MemorySockets;
import java.net.InetAddress;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * TCP in memory, for tests without sockets or real time. Give it to {@link IwarpEndpoint.Builder#network}. On a simulated
 * clock it is deterministic. As on loopback, an endpoint may use any address; a client's own is its peer's, unless its
 * options name one. It has flow control, but no delay and no keep-alive.
 */
public final class MemoryTcp {
    final MemorySockets sockets;

    /**
     * A network whose endpoints all run on this loop, which the caller closes after them.
     *
     * @param await how to wait for the loop's work when opening and closing, as {@code loop::await} of a {@code Loop}
     *     does: it returns when the future is done, or at once if a task of the loop calls it
     */
    public MemoryTcp(Scheduler loop, Consumer<CompletableFuture<?>> await) {
        sockets = new MemorySockets(Objects.requireNonNull(loop, "loop"), Objects.requireNonNull(await, "await"));
    }

    /** From now on everything to and from this address is lost, as if its host had lost power. From any thread. */
    public void unplug(InetAddress address) {
        sockets.unplug(address);
    }
}
