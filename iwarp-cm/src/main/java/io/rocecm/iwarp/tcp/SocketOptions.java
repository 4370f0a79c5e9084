package io.rocecm.iwarp.tcp;

import io.netty.channel.ChannelOption;
import io.netty.channel.socket.nio.NioChannelOption;
import java.util.Optional;
import java.util.OptionalInt;
import jdk.net.ExtendedSocketOptions;

/** What an endpoint sets on its sockets. An empty size leaves it to the kernel. */
public record SocketOptions(OptionalInt receiveBuffer, OptionalInt sendBuffer, Optional<KeepAlive> keepAlive) {
    /** When TCP probes an idle connection, and when it gives up. */
    public record KeepAlive(int idleSeconds, int intervalSeconds, int probes) {}

    /** Takes one option, as a bootstrap does. */
    @FunctionalInterface
    interface Setter {
        <T> void set(ChannelOption<T> option, T value);
    }

    void applyTo(Setter socket) {
        socket.set(ChannelOption.TCP_NODELAY, true);
        socket.set(ChannelOption.ALLOW_HALF_CLOSURE, true);
        receiveBuffer.ifPresent(bytes -> socket.set(ChannelOption.SO_RCVBUF, bytes));
        sendBuffer.ifPresent(bytes -> socket.set(ChannelOption.SO_SNDBUF, bytes));
        keepAlive.ifPresent(probing -> {
            socket.set(ChannelOption.SO_KEEPALIVE, true);
            socket.set(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPIDLE), probing.idleSeconds());
            socket.set(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPINTERVAL), probing.intervalSeconds());
            socket.set(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPCOUNT), probing.probes());
        });
    }
}
