package io.rocecm.ernic;

import static java.util.Objects.requireNonNull;

import io.rocecm.api.Connection;
import io.rocecm.api.QueuePair;
import io.rocecm.api.internal.Checks;
import io.rocecm.api.internal.OnDevice;
import io.rocecm.api.internal.Stages;
import io.rocecm.ernic.internal.WorkRequest;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * Moves one connection's data through its ERNIC queue pair. Thread-safe. It belongs to that connection for good, and
 * touches the device no more once the connection has ended.
 *
 * <p>Operations start in the order of the calls. Their futures complete on the endpoint's callback executor once the
 * peer has answered, or fail with a {@link TransferException}; cancelling one does not stop it. With {@link #capacity}
 * operations outstanding, another throws {@link IllegalStateException} and changes nothing.
 */
public final class DataPath {
    private final Object lock = new Object();
    private final Regions regions;
    private final Poller poller;
    private final SendQueue sends;
    private final ReceiveQueue receives;
    private final QueuePair agreed;
    private final int domain;
    private final Supplier<String> diagnosis;
    private Executor callbacks = Runnable::run;
    private boolean stopping;
    private boolean ended;

    /** @param diagnosis has the queue pair checked now, and says what is wrong with it */
    DataPath(Device device, Rings rings, QueuePair agreed, int domain, Poller poller, Supplier<String> diagnosis) {
        this.agreed = agreed;
        this.domain = domain;
        this.poller = poller;
        this.diagnosis = diagnosis;
        regions = requireNonNull(device.regions());
        sends = new SendQueue(device.registers().at(rings.qpn), regions.memory(), rings, agreed.maxReadsOut());
        receives = new ReceiveQueue(device.registers().at(rings.qpn), regions.memory(), rings);
    }

    /**
     * The connection's one data path, also after it has ended. Messages that came before this call wait in it.
     *
     * @throws IllegalArgumentException unless the connection is on an {@link Ernic} that owns its rings
     */
    public static DataPath of(Connection connection) {
        if (!(connection instanceof OnDevice ours && ours.reservation() instanceof DataQueuePair queuePair)) {
            throw new IllegalArgumentException(connection + " is not on an ERNIC");
        }
        DataPath path = queuePair.dataPath();
        if (path == null) {
            throw new IllegalArgumentException("the rings of " + connection + " are not the driver's: it needs DMA"
                    + " memory, no ring or doorbell placed by hand, and no hardware handshake");
        }
        synchronized (path.lock) {
            path.callbacks = ours::callBack;
        }
        return path;
    }

    /** How many operations may be outstanding: one less than {@link ErnicOptions.Builder#sendDepth}. */
    public int capacity() {
        return sends.capacity();
    }

    /** As {@link Ernic#register}, in this connection's protection domain. The region outlives the connection. */
    public MemoryRegion register(int bytes, MemoryRegion.Access access) {
        return regions.register(bytes, access, domain);
    }

    /**
     * Sends a copy of 1 byte to 8 MiB. One that does not fit the peer's receive buffer ends the connection.
     *
     * @throws IllegalStateException also if the DMA memory has no room for the copy
     */
    public CompletableFuture<Void> send(byte[] message) {
        checkLength(message.length);
        synchronized (lock) {
            if (stopping) {
                return CompletableFuture.failedFuture(TransferException.flushed());
            }
            try (MemoryRegion copy = register(message.length, MemoryRegion.Access.LOCAL)) {
                copy.write(0, message);
                return post(WorkRequest.SEND, copy, 0, message.length, 0, 0);
            }
        }
    }

    /** RDMA WRITE of 1 byte to 8 MiB. Leave those bytes of the source unchanged until it completes. */
    public CompletableFuture<Void> write(
            MemoryRegion source, int offset, int length, long remoteAddress, int remoteKey) {
        return post(WorkRequest.WRITE, source, offset, length, remoteAddress, remoteKey);
    }

    /**
     * RDMA READ of 1 byte to 8 MiB; V3 and V4 support only multiples of 64. Beyond the agreed depth it waits for an
     * earlier READ, and so does all that follows it.
     *
     * @throws IllegalStateException also if the two ends agreed on no READs from our side
     */
    public CompletableFuture<Void> read(MemoryRegion sink, int offset, int length, long remoteAddress, int remoteKey) {
        if (agreed.maxReadsOut() == 0) {
            throw new IllegalStateException("the connection allows us no RDMA READ: its maxReadsOut is 0");
        }
        return post(WorkRequest.READ, sink, offset, length, remoteAddress, remoteKey);
    }

    /**
     * The next SEND from the peer, as a copy of its whole slot: the device is not known to tell a length, and what
     * follows the message is undefined. Until they are taken, messages fill the ring and then hold the peer back.
     * Those that came before the end of the connection can be taken after it. Cancelling the future loses none.
     */
    public CompletableFuture<byte[]> receive() {
        synchronized (lock) {
            if (ended) {
                return receives.leftOver();
            }
            poller.wake(this);
            return receives.next();
        }
    }

    private CompletableFuture<Void> post(
            int opcode, MemoryRegion region, int offset, int length, long remoteAddress, int remoteKey) {
        checkLength(length);
        synchronized (lock) {
            if (stopping) {
                return CompletableFuture.failedFuture(TransferException.flushed());
            }
            if (sends.size() == capacity()) {
                throw new IllegalStateException(
                        "the send queue is full, with " + capacity() + " operations: wait for one to complete");
            }
            long address = region.hold(regions, offset, length);
            poller.wake(this);
            return sends.add(new WorkRequest(0, address, length, opcode, remoteAddress, remoteKey), region);
        }
    }

    private static void checkLength(int length) {
        Checks.inRange("the length", length, 1, WorkRequest.LONGEST);
    }

    /** On the loop, as are the methods below. Returns whether anything has moved. */
    boolean poll() {
        synchronized (lock) {
            if (ended) {
                return false;
            }
            try {
                boolean completed = sends.reap(callbacks, diagnosis);
                boolean posted = !stopping && sends.post();
                return receives.deliver(callbacks) || completed || posted;
            } catch (RuntimeException e) {
                poller.warn("the rings of queue pair " + agreed.localQpn() + " have failed: " + Stages.describe(e));
                end();
                return false;
            }
        }
    }

    boolean isWaiting() {
        synchronized (lock) {
            return sends.size() > 0 || receives.isAwaited();
        }
    }

    /** The queue pair begins to drain: what is in its ring may yet complete, but nothing more enters. */
    void stop() {
        synchronized (lock) {
            stopping = true;
        }
    }

    /** The queue pair is disabled, and its rings are about to be freed. */
    void close() {
        synchronized (lock) {
            if (!ended) {
                try {
                    sends.reap(callbacks, diagnosis);
                    receives.rescue();
                } finally {
                    end();
                }
            }
        }
    }

    private void end() {
        stopping = true;
        ended = true;
        sends.flush(callbacks);
        receives.flush(callbacks);
    }
}
