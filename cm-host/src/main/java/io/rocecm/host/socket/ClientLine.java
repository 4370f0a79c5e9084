package io.rocecm.host.socket;

import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.host.json.JsonObject;
import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The socket of one client. The switchboard's thread reads it, and the loop writes it. Neither ever waits for the client. */
public final class ClientLine {
    /** The longest line that a client may send, in bytes. */
    public static final int LONGEST = 65_536;

    /** Why a session usually ends. */
    public static final String GONE = "it has closed its socket";

    private static final int MOST_UNREAD_BYTES = 4 << 20;
    /** By all clients together, since each one's own limit would add up to more than a board's heap. */
    private static final int MOST_UNREAD_BY_ALL = 32 << 20;
    /** A client with less unread is no danger, so the others' need not be added up. */
    private static final int HARMLESS_UNREAD_BYTES = 64 << 10;
    /** With this many reads waiting for the loop, a client that floods is left to its socket's buffer. */
    private static final int MOST_BATCHES = 4;
    /** How long a client that has said its last has for reading the replies. */
    private static final Duration LINGER = Duration.ofSeconds(5);

    private final SelectionKey key;
    private final SocketChannel channel;
    private final boolean operator;
    private final Scheduler loop;
    /** Every open line, this one too. */
    private final Set<ClientLine> openLines;

    private final Inbox inbox = new Inbox();
    private final Outbox outbox = new Outbox();
    private final Runnable flushing = this::flush;
    private final Object reading = new Object();

    private int batches;
    private boolean inputOver;
    /** Null before it has begun, and once it has ended. */
    private @Nullable Session session;

    private boolean flushDue;
    private boolean hungUp;

    ClientLine(SelectionKey key, boolean operator, Scheduler loop, Set<ClientLine> openLines) throws IOException {
        this.key = key;
        this.operator = operator;
        this.loop = loop;
        this.openLines = openLines;
        channel = (SocketChannel) key.channel();
    }

    /** Whether the client runs as the daemon's user, or as root. */
    public boolean isOperator() {
        return operator;
    }

    void open(Function<ClientLine, Session> greeter) {
        loop.execute(() -> session = greeter.apply(this));
    }

    /** On the switchboard's thread. A batch holds one of the places while it waits for the loop. */
    void onReady(Semaphore places) {
        if (key.isWritable()) {
            key.interestOpsAnd(~SelectionKey.OP_WRITE);
            loop.execute(flushing);
        }
        if (key.isReadable()) {
            List<Consumer<Session>> batch = new ArrayList<>();
            String end = inbox.read(channel, batch);
            if (end != null || !batch.isEmpty()) {
                countBatches(1, end != null);
                places.acquireUninterruptibly();
                loop.execute(() -> {
                    places.release();
                    deliver(batch, end);
                });
            }
        }
    }

    private void countBatches(int change, boolean last) {
        synchronized (reading) {
            boolean wasReading = !inputOver && batches < MOST_BATCHES;
            batches += change;
            inputOver |= last;
            if (wasReading != (!inputOver && batches < MOST_BATCHES)) {
                watch(SelectionKey.OP_READ, !wasReading);
            }
        }
    }

    private void watch(int operation, boolean wanted) {
        try {
            if (wanted) {
                key.interestOpsOr(operation);
            } else {
                key.interestOpsAnd(~operation);
            }
            key.selector().wakeup();
        } catch (CancelledKeyException closed) {
            // Nothing more will be read or written.
        }
    }

    private void deliver(List<Consumer<Session>> batch, @Nullable String end) {
        for (Consumer<Session> line : batch) {
            try {
                if (session != null && !hungUp) {
                    line.accept(session);
                }
            } catch (RuntimeException e) {
                Callbacks.report("a client's request failed", e);
                hangUp("its request failed");
            }
        }
        countBatches(-1, false);
        if (end != null) {
            hangUp(end);
        }
    }

    /** On the loop. All that is sent in one turn of the loop leaves in one write. */
    public void send(JsonObject line) {
        sendAsOneAnswer(List.of(line));
    }

    /** However many these are, the client has had no chance to read any yet, so they are not held against it. */
    public synchronized void sendAsOneAnswer(List<JsonObject> lines) {
        if (!hungUp && outbox.backlog() > HARMLESS_UNREAD_BYTES) {
            limitUnread();
        }
        if (hungUp) {
            return;
        }
        outbox.add(lines);
        if (!flushDue) {
            flushDue = true;
            loop.execute(flushing);
        }
    }

    private void limitUnread() {
        if (unread() > MOST_UNREAD_BYTES) {
            drop("it has left " + (MOST_UNREAD_BYTES >> 20) + " MiB unread");
        } else if (openLines.stream().mapToLong(ClientLine::unread).sum() > MOST_UNREAD_BY_ALL) {
            openLines.stream()
                    .max(Comparator.comparingLong(ClientLine::unread))
                    .ifPresent(worst -> worst.drop(
                            "the clients have left " + (MOST_UNREAD_BY_ALL >> 20) + " MiB unread, and it the most"));
        }
    }

    private synchronized long unread() {
        return outbox.backlog();
    }

    private synchronized void drop(String why) {
        hangUp(why);
        close();
    }

    /** On the loop. The session is told in a turn of its own, and the socket closes once the client has read all. */
    public synchronized void hangUp(String why) {
        if (hungUp) {
            return;
        }
        hungUp = true;
        countBatches(0, true);
        loop.execute(() -> {
            Session last = session;
            session = null;
            if (last != null) {
                last.ended(why);
            }
            flush();
            if (channel.isOpen()) {
                loop.schedule(LINGER, this::close);
            }
        });
    }

    private synchronized void flush() {
        try {
            flushDue = !outbox.writeTo(channel);
            if (flushDue) {
                watch(SelectionKey.OP_WRITE, true);
            } else if (hungUp && session == null) {
                close();
            }
        } catch (IOException gone) {
            hangUp(GONE);
            close();
        }
    }

    /** From any thread, once the loop has no more to say. */
    synchronized void abandon() {
        hungUp = true;
        flush();
        close();
    }

    private synchronized void close() {
        closeQuietly(channel);
        outbox.discard();
        // A registered socket is closed only by the next selection.
        key.selector().wakeup();
        openLines.remove(this);
    }

    static void closeQuietly(SocketChannel channel) {
        try {
            channel.close();
        } catch (IOException e) {
            Callbacks.report("a client's socket could not be closed", e);
        }
    }
}
