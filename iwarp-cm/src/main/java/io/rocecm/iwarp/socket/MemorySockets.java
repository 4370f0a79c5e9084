package io.rocecm.iwarp.socket;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** TCP in memory, for all the endpoints of one network. As on loopback, every address is everyone's. */
public final class MemorySockets implements Sockets {
    private static final int FIRST_FREE_PORT = 32_768;
    private static final int FREE_PORTS = 32_768;

    private final Scheduler loop;
    private final Consumer<CompletableFuture<?>> await;
    private final Set<InetAddress> unplugged = ConcurrentHashMap.newKeySet();
    /** Guarded by this. */
    private final List<Port> listening = new ArrayList<>();

    private long connections;

    public MemorySockets(Scheduler loop, Consumer<CompletableFuture<?>> await) {
        this.loop = loop;
        this.await = await;
    }

    /** From any thread. */
    public void unplug(InetAddress address) {
        unplugged.add(address);
    }

    /** Brings a packet to the other end, unless it is lost. */
    void carry(ServiceAddress from, ServiceAddress to, Runnable arrival) {
        loop.execute(() -> {
            if (!unplugged.contains(from.host()) && !unplugged.contains(to.host())) {
                arrival.run();
            }
        });
    }

    @Override
    public Scheduler loop() {
        return loop;
    }

    @Override
    public Runnable connect(ServiceAddress peer, ConnectionOptions options, Caller caller) {
        int port = FIRST_FREE_PORT + (int) (connections++ % FREE_PORTS);
        ServiceAddress local = ServiceAddress.of(options.from().orElse(peer.host()), port);
        AtomicBoolean givenUp = new AtomicBoolean();
        carry(local, peer, () -> {
            if (!givenUp.get()) {
                answer(local, peer, caller);
            }
        });
        return () -> givenUp.set(true);
    }

    private void answer(ServiceAddress client, ServiceAddress server, Caller caller) {
        Port port = listenerAt(server).orElse(null);
        if (port == null) {
            caller.failed(SocketEndings.noListener(server));
            return;
        }
        MemorySocket calling = new MemorySocket(this, client, server);
        port.waiting.add(calling.otherEnd());
        loop.execute(port::handOver);
        caller.connected(calling);
    }

    private synchronized Optional<Port> listenerAt(ServiceAddress address) {
        return listening.stream().filter(port -> covers(port.address, address)).findFirst();
    }

    private static boolean covers(ServiceAddress bound, ServiceAddress address) {
        InetAddress host = bound.host();
        boolean familyFits = !(host instanceof Inet4Address) || address.host() instanceof Inet4Address;
        return bound.port().equals(address.port())
                && (host.isAnyLocalAddress() ? familyFits : host.equals(address.host()));
    }

    @Override
    public synchronized Acceptor listen(ServiceAddress address) throws IOException {
        int wanted = address.port().orElseThrow();
        IntStream choices =
                wanted == 0 ? IntStream.range(FIRST_FREE_PORT, FIRST_FREE_PORT + FREE_PORTS) : IntStream.of(wanted);
        Port port = new Port(choices.mapToObj(number -> ServiceAddress.of(address.host(), number))
                .filter(this::isFree)
                .findFirst()
                .orElseThrow(() -> SocketEndings.cannotListen(address, "the address is in use")));
        listening.add(port);
        return port;
    }

    private synchronized boolean isFree(ServiceAddress address) {
        return listening.stream().noneMatch(port -> covers(port.address, address) || covers(address, port.address));
    }

    private synchronized void unbind(Port port) {
        listening.remove(port);
    }

    @Override
    public void await(CompletableFuture<?> future) {
        await.accept(future);
    }

    /** The loop is the caller's, and other endpoints may still use it. */
    @Override
    public void close() {}

    @Override
    public CompletableFuture<Void> closed() {
        return CompletableFuture.completedFuture(null);
    }

    private final class Port implements Acceptor {
        private final ServiceAddress address;
        private final Queue<TcpSocket> waiting = new ArrayDeque<>();
        private Consumer<TcpSocket> taker = TcpSocket::reset;
        private boolean accepting;

        Port(ServiceAddress address) {
            this.address = address;
        }

        @Override
        public ServiceAddress address() {
            return address;
        }

        @Override
        public void start(Consumer<TcpSocket> onAccepted, Runnable onFailure) {
            taker = onAccepted;
            setAccepting(true);
        }

        @Override
        public void setAccepting(boolean on) {
            if (on && !accepting) {
                loop.execute(this::handOver);
            }
            accepting = on;
        }

        void handOver() {
            while (accepting && !waiting.isEmpty()) {
                taker.accept(waiting.remove());
            }
        }

        @Override
        public void discard() {
            unbind(this);
            loop.execute(this::resetWaiting);
        }

        @Override
        public CompletableFuture<Void> close() {
            unbind(this);
            resetWaiting();
            return closed();
        }

        private void resetWaiting() {
            waiting.forEach(TcpSocket::reset);
            waiting.clear();
        }
    }
}
