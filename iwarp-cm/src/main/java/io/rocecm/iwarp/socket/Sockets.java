package io.rocecm.iwarp.socket;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Ending;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/**
 * An endpoint's TCP, and the loop that it runs on. Here and in its sockets, no call is answered before it has returned,
 * and all is confined to the loop unless it says otherwise.
 */
public interface Sockets {
    /** Hears exactly one of the two, unless the attempt is given up first. */
    interface Caller {
        void connected(TcpSocket socket);

        void failed(Ending why);
    }

    /** From any thread. */
    Scheduler loop();

    /** Returns the way to give up. There is no time limit but TCP's own. */
    Runnable connect(ServiceAddress peer, ConnectionOptions options, Caller caller);

    /** From any thread: binds the address. Port 0 takes a free one. */
    Acceptor listen(ServiceAddress address) throws IOException;

    /** From any thread: returns when the future is done or the loop has ended, but at once if called by a task. */
    void await(CompletableFuture<?> future);

    /** Ends the loop, if it is ours. */
    void close();

    /** From any thread, after {@link #close}: completes when every port is free again. */
    CompletableFuture<Void> closed();
}
