package io.rocecm.host.socket;

import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Callbacks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/**
 * The thread that accepts clients and reads their lines. Everything else, writing too, happens on the endpoint's loop, so
 * a batch of requests and its replies cost one hand-off. It needs no native library, so it runs wherever a JVM does.
 */
public final class ClientSwitchboard implements AutoCloseable {
    private static final Duration AFTER_A_FAILED_ACCEPT = Duration.ofMillis(100);
    /** Reads of all clients that may wait for the loop. More would fill a small heap, and keep peers waiting for seconds. */
    private static final int MOST_BATCHES = 16;

    private final SocketFile socket;
    private final Scheduler loop;
    private final Function<ClientLine, Session> greeter;
    private final Selector selector = Selector.open();
    private final Set<ClientLine> lines = ConcurrentHashMap.newKeySet();
    private final Semaphore places = new Semaphore(MOST_BATCHES);
    private final Thread thread = new Thread(this::run, "rocecm-socket");
    private volatile boolean closed;

    /** The greeter is called on the loop for each new client. */
    public ClientSwitchboard(SocketFile socket, Scheduler loop, Function<ClientLine, Session> greeter)
            throws IOException {
        this.socket = socket;
        this.loop = loop;
        this.greeter = greeter;
        socket.channel.register(selector, SelectionKey.OP_ACCEPT);
    }

    public void start() {
        thread.start();
    }

    private void run() {
        socket.early.forEach(this::admit);
        try {
            while (!closed) {
                selector.select(this::onReady);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void onReady(SelectionKey key) {
        try {
            if (key.attachment() instanceof ClientLine line) {
                line.onReady(places);
            } else {
                accept();
            }
        } catch (CancelledKeyException justClosed) {
            // The loop has closed this client.
        }
    }

    private void accept() {
        try {
            SocketChannel client = socket.channel.accept();
            if (client != null) {
                admit(client);
            }
        } catch (IOException outOfDescriptors) {
            Callbacks.report("a client could not be accepted", outOfDescriptors);
            LockSupport.parkNanos(AFTER_A_FAILED_ACCEPT.toNanos());
        }
    }

    private void admit(SocketChannel client) {
        try {
            client.configureBlocking(false);
            SelectionKey key = client.register(selector, SelectionKey.OP_READ);
            ClientLine line = new ClientLine(key, socket.isOperator(client), loop, lines);
            lines.add(line);
            key.attach(line);
            line.open(greeter);
        } catch (IOException e) {
            ClientLine.closeQuietly(client);
        }
    }

    /** Sends what the clients will take at once, and hangs up. Their sessions are not told. */
    @Override
    public void close() throws IOException {
        if (!closed) {
            // A loop that has ended gives no place back.
            places.release(Integer.MAX_VALUE - MOST_BATCHES);
        }
        closed = true;
        selector.wakeup();
        try (selector) {
            thread.join();
            lines.forEach(ClientLine::abandon);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
