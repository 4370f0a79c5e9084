package io.rocecm.iwarp.socket;

import io.rocecm.api.ServiceAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One end of a connection in memory. It has TCP's flow control, FIN and RST, but no timers. */
final class MemorySocket implements TcpSocket {
    /** The most that one end may send ahead of the other's reading. */
    private static final int WINDOW = 64 << 10;

    private final MemorySockets network;
    private final ServiceAddress local;
    private final ServiceAddress peer;
    private final MemorySocket other;
    private final Queue<ByteBuffer> unread = new ArrayDeque<>();
    private @Nullable Events events;
    private int room = WINDOW;
    private boolean reading;
    private boolean awaitsRoom;
    private boolean finSent;
    private boolean finUnread;
    private boolean resetArrived;
    private boolean wroteSinceReset;
    private boolean closed;

    /** Makes the other end too. */
    MemorySocket(MemorySockets network, ServiceAddress local, ServiceAddress peer) {
        this.network = network;
        this.local = local;
        this.peer = peer;
        other = new MemorySocket(this);
    }

    private MemorySocket(MemorySocket caller) {
        network = caller.network;
        local = caller.peer;
        peer = caller.local;
        other = caller;
    }

    TcpSocket otherEnd() {
        return other;
    }

    @Override
    public ServiceAddress local() {
        return local;
    }

    @Override
    public ServiceAddress peer() {
        return peer;
    }

    @Override
    public void start(Events listener) {
        events = listener;
        setReading(true);
    }

    @Override
    public void setReading(boolean on) {
        reading = on;
        tellSoon();
    }

    /** Nothing here has a header to carry it. */
    @Override
    public void setTrafficClass(int trafficClass) {}

    @Override
    public void write(ByteBuffer bytes) {
        if (resetArrived) {
            wroteSinceReset = true;
            tellSoon();
        } else if (room > 0) {
            byte[] taken = new byte[Math.min(room, bytes.remaining())];
            bytes.get(taken);
            room -= taken.length;
            send(() -> other.arrive(taken));
        }
    }

    private void arrive(byte[] bytes) {
        if (closed) {
            sendReset();
        } else {
            unread.add(ByteBuffer.wrap(bytes));
        }
    }

    @Override
    public void awaitWritable() {
        awaitsRoom = true;
        tellSoon();
    }

    @Override
    public void shutdownOutput() {
        if (!finSent) {
            finSent = true;
            send(() -> other.finUnread = true);
        }
    }

    @Override
    public void close() {
        if (unread.isEmpty()) {
            closed = true;
            shutdownOutput();
        } else {
            reset();
        }
    }

    @Override
    public void reset() {
        closed = true;
        unread.clear();
        sendReset();
    }

    private void sendReset() {
        send(() -> other.resetArrived = true);
    }

    private void send(Runnable effect) {
        network.carry(local, peer, () -> {
            effect.run();
            other.tell();
        });
    }

    private void tellSoon() {
        network.loop().execute(this::tell);
    }

    /** As with a kernel's socket, a reset is noticed only by reading or writing. */
    private void tell() {
        Events listener = events;
        if (listener == null) {
            return;
        }
        while (reading && !closed && !unread.isEmpty()) {
            ByteBuffer bytes = unread.remove();
            int size = bytes.remaining();
            send(() -> other.room += size);
            listener.received(bytes);
        }
        if (reading && !closed && finUnread) {
            finUnread = false;
            listener.finReceived();
        }
        if (!closed && resetArrived && (reading || awaitsRoom || wroteSinceReset)) {
            closed = true;
            listener.resetReceived();
        }
        if (!closed && awaitsRoom && room > 0) {
            awaitsRoom = false;
            listener.writable();
        }
    }
}
