package io.rocecm.iwarp.socket;

import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.NetworkChannel;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import jdk.net.ExtendedSocketOptions;

/** What an endpoint sets on its sockets. An empty size leaves it to the kernel. */
public record SocketOptions(OptionalInt receiveBuffer, OptionalInt sendBuffer, Optional<KeepAlive> keepAlive) {
    /** The least for which RFC 1122 wants data to be sent again. */
    private static final long RESEND_SECONDS = 100;

    /** When TCP probes an idle connection, and when it gives up. */
    public record KeepAlive(int idleSeconds, int intervalSeconds, int probes) {}

    /** TCP gives up on a silent peer no sooner than this. */
    Duration patience() {
        long probing = keepAlive
                .map(times -> times.idleSeconds() + (long) times.intervalSeconds() * times.probes())
                .orElse(RESEND_SECONDS);
        return Duration.ofSeconds(Math.min(probing, RESEND_SECONDS));
    }

    /** The window's scale is settled in the SYN, before an incoming connection has a socket of its own. */
    void applyReceiveBuffer(NetworkChannel socket) throws IOException {
        if (receiveBuffer.isPresent()) {
            socket.setOption(StandardSocketOptions.SO_RCVBUF, receiveBuffer.getAsInt());
        }
    }

    void applyTo(NetworkChannel socket) throws IOException {
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        applyReceiveBuffer(socket);
        if (sendBuffer.isPresent()) {
            socket.setOption(StandardSocketOptions.SO_SNDBUF, sendBuffer.getAsInt());
        }
        socket.setOption(StandardSocketOptions.SO_KEEPALIVE, keepAlive.isPresent());
        if (keepAlive.isPresent() && socket.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
            KeepAlive times = keepAlive.get();
            socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, times.idleSeconds());
            socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, times.intervalSeconds());
            socket.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, times.probes());
        }
    }
}
