package io.rocecm.iwarp.socket;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Stages;
import java.net.BindException;
import java.net.InetAddress;
import java.util.Optional;

/** Puts TCP's failures into words. The system's own text is only ever quoted, since it depends on the locale. */
final class SocketEndings {
    private SocketEndings() {}

    static Ending noListener(ServiceAddress peer) {
        return Ending.of(EndReason.NO_LISTENER, "rejected: nothing listens on " + peer);
    }

    static Ending addressUnavailable(Optional<InetAddress> from, ServiceAddress peer, String why) {
        String source = from.map(ServiceAddress::formatHost).orElse("any local address");
        return Ending.of(EndReason.ADDRESS_UNAVAILABLE, "cannot connect from " + source + " to " + peer + ": " + why);
    }

    static Ending notConnected(EndReason reason, ServiceAddress peer, Throwable cause) {
        return Ending.of(reason, "unreachable: no TCP connection with " + peer + ": " + Stages.describe(cause));
    }

    static Ending resetAtOnce(ServiceAddress peer, Throwable cause) {
        return Ending.of(
                EndReason.PEER_RESET,
                peer + " reset the TCP connection as soon as it was up: " + Stages.describe(cause));
    }

    static Ending lost(ServiceAddress peer, Throwable cause) {
        return Ending.of(EndReason.UNREACHABLE, "TCP lost " + peer + ": " + Stages.describe(cause));
    }

    static BindException cannotListen(ServiceAddress address, String why) {
        return new BindException("cannot listen on " + address + ": " + why);
    }
}
