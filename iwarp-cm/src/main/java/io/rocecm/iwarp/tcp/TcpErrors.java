package io.rocecm.iwarp.tcp;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Stages;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.util.Optional;

/** Turns the JDK's socket exceptions into endings. Where it has one type for two errors, only the message tells. */
final class TcpErrors {
    private TcpErrors() {}

    static Ending connecting(Throwable failure, ServiceAddress peer, Optional<InetAddress> from) {
        Throwable cause = root(failure);
        String message = Stages.describe(cause);
        if (cause instanceof BindException) {
            String source = from.map(ServiceAddress::formatHost).orElse("any local address");
            return Ending.of(
                    EndReason.ADDRESS_UNAVAILABLE, "cannot connect from " + source + " to " + peer + ": " + message);
        }
        if (cause instanceof ConnectException && !message.contains("timed out")) {
            return Ending.of(EndReason.NO_LISTENER, "rejected: nothing listens on " + peer);
        }
        // A listener can accept and reset before we have seen the connection come up.
        if (message.contains("reset")) {
            return Ending.of(EndReason.PEER_RESET, peer + " reset the TCP connection as soon as it was up");
        }
        EndReason reason = EndReason.NO_ROUTE;
        if (cause instanceof ConnectException) {
            reason = EndReason.UNREACHABLE;
        } else if (message.contains("Too many open files")) {
            reason = EndReason.ADDRESS_UNAVAILABLE;
        }
        return Ending.of(reason, "unreachable: no TCP connection with " + peer + ": " + message);
    }

    /** Empty if the peer reset the connection. */
    static Optional<Ending> gaveUp(Throwable failure, ServiceAddress peer) {
        String message = Stages.describe(root(failure));
        boolean reset = failure instanceof IOException && !message.matches("(?s).*(timed out|No route|unreachable).*");
        return reset
                ? Optional.empty()
                : Optional.of(Ending.of(EndReason.UNREACHABLE, "TCP lost " + peer + ": " + message));
    }

    /** Netty wraps the JDK's exception to add the address. */
    private static Throwable root(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause == null ? failure : root(cause);
    }
}
