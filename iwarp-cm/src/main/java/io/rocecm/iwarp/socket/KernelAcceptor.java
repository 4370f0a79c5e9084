package io.rocecm.iwarp.socket;

import io.netty.channel.nio.NioIoOps;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Stages;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A listening socket in the kernel. */
final class KernelAcceptor implements Acceptor {
    private static final int KERNEL_QUEUE = 4096;
    private static final int ACCEPTS_IN_A_TURN = 16;
    private static final Duration NEXT_SELECT = Duration.ofMillis(1);

    private final KernelSockets sockets;
    private final ServerSocketChannel channel;
    private final Watch watch;
    private final ServiceAddress address;

    KernelAcceptor(KernelSockets sockets, ServiceAddress bindTo) throws IOException {
        this.sockets = sockets;
        InetAddress host = bindTo.host();
        int port = bindTo.port().orElseThrow();
        channel = host instanceof Inet4Address
                ? ServerSocketChannel.open(StandardProtocolFamily.INET)
                : ServerSocketChannel.open();
        watch = new Watch(channel);
        try {
            channel.configureBlocking(false);
            sockets.options.applyReceiveBuffer(channel);
            // Where the host has no IPv6, "::" stands for the wildcard that it does have.
            boolean anyFamily = host.isAnyLocalAddress() && !(host instanceof Inet4Address);
            channel.bind(anyFamily ? new InetSocketAddress(port) : new InetSocketAddress(host, port), KERNEL_QUEUE);
        } catch (IOException | UnsupportedAddressTypeException e) {
            watch.close();
            throw SocketEndings.cannotListen(bindTo, Stages.describe(e));
        }
        address = ServiceAddress.of(host, channel.socket().getLocalPort());
    }

    @Override
    public ServiceAddress address() {
        return address;
    }

    @Override
    public void start(Consumer<TcpSocket> onAccepted, Runnable onFailure) {
        watch.register(sockets.netty);
        watch.onReady(ready -> {
            try {
                acceptSome(onAccepted);
            } catch (IOException e) {
                onFailure.run();
            }
        });
        setAccepting(true);
    }

    private void acceptSome(Consumer<TcpSocket> onAccepted) throws IOException {
        for (int i = 0; i < ACCEPTS_IN_A_TURN && watch.wants(NioIoOps.ACCEPT); i++) {
            SocketChannel accepted = channel.accept();
            if (accepted == null) {
                return;
            }
            onAccepted.accept(prepare(accepted));
        }
    }

    private TcpSocket prepare(SocketChannel accepted) throws IOException {
        Watch own = new Watch(accepted);
        try {
            accepted.configureBlocking(false);
            sockets.options.applyTo(accepted);
            own.register(sockets.netty);
            return new KernelSocket(sockets, accepted, own);
        } catch (IOException e) {
            own.close();
            throw e;
        }
    }

    @Override
    public void setAccepting(boolean on) {
        watch.want(NioIoOps.ACCEPT, on);
    }

    @Override
    public void discard() {
        watch.close();
    }

    @Override
    public CompletableFuture<Void> close() {
        watch.close();
        CompletableFuture<Void> portFree = new CompletableFuture<>();
        awaitRelease(portFree);
        return portFree;
    }

    /** The JDK frees the port only at the next select. */
    private void awaitRelease(CompletableFuture<Void> portFree) {
        if (channel.isRegistered()) {
            sockets.loop().schedule(NEXT_SELECT, () -> awaitRelease(portFree));
        } else {
            portFree.complete(null);
        }
    }
}
