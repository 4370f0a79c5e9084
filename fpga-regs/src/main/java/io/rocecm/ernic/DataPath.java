package io.rocecm.ernic;

import io.rocecm.api.Connection;
import io.rocecm.api.internal.OnDevice;
import io.rocecm.ernic.data.Outcomes;
import io.rocecm.ernic.data.Transfers;
import io.rocecm.ernic.map.WorkRequest;
import io.rocecm.ernic.qp.DataQueuePair;
import java.util.concurrent.CompletableFuture;

/**
 * Moves one connection's data through its ERNIC queue pair. Thread-safe. It belongs to that connection for good, and
 * touches the device no more once the connection has ended.
 *
 * <p>Operations start in the order of the calls. Their futures complete in that order, as the connection's callbacks,
 * once the peer has answered, or fail with a {@link TransferException}; cancelling one does not stop it. With
 * {@link #capacity} operations outstanding, another throws {@link IllegalStateException} and changes nothing.
 */
public final class DataPath {
    private final Transfers transfers;

    private DataPath(Transfers transfers) {
        this.transfers = transfers;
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
        Transfers path = queuePair.transfers();
        if (path == null) {
            throw new IllegalArgumentException("the rings of " + connection + " are not the driver's: it needs DMA"
                    + " memory, no ring or doorbell placed by hand, and no hardware handshake");
        }
        return path.facade(DataPath::new, new Outcomes(ours::callBack, TransferException::new));
    }

    /** How many operations may be outstanding: one less than {@link ErnicOptions.Builder#sendDepth}. */
    public int capacity() {
        return transfers.capacity();
    }

    /** As {@link Ernic#register}, in this connection's protection domain. The region outlives the connection. */
    public MemoryRegion register(int bytes, MemoryRegion.Access access) {
        return new MemoryRegion(transfers.register(bytes, access));
    }

    /** As {@link Ernic#registerAt}, in this connection's protection domain. */
    public MemoryRegion registerAt(long busAddress, long length, MemoryRegion.Access access) {
        return new MemoryRegion(transfers.registerAt(busAddress, length, access));
    }

    /**
     * Sends a copy of 1 byte to 8 MiB. One that does not fit the peer's receive buffer ends the connection.
     *
     * @throws IllegalStateException also if the DMA memory has no room for the copy
     */
    public CompletableFuture<Void> send(byte[] message) {
        return transfers.send(message);
    }

    /** RDMA WRITE of 1 byte to 8 MiB. Leave those bytes of the source unchanged until it completes. */
    public CompletableFuture<Void> write(
            MemoryRegion source, int offset, int length, long remoteAddress, int remoteKey) {
        return write(source, (long) offset, length, remoteAddress, remoteKey);
    }

    /** The same, from anywhere in a region of more than 2 GiB. */
    public CompletableFuture<Void> write(
            MemoryRegion source, long offset, int length, long remoteAddress, int remoteKey) {
        return transfers.post(WorkRequest.WRITE, source.region, offset, length, remoteAddress, remoteKey);
    }

    /**
     * RDMA READ of 1 byte to 8 MiB; V3 and V4 support only multiples of 64. Beyond the agreed depth it waits for an
     * earlier READ, and so does all that follows it.
     *
     * @throws IllegalStateException also if the two ends agreed on no READs from our side
     */
    public CompletableFuture<Void> read(MemoryRegion sink, int offset, int length, long remoteAddress, int remoteKey) {
        return read(sink, (long) offset, length, remoteAddress, remoteKey);
    }

    /** The same, to anywhere in a region of more than 2 GiB. */
    public CompletableFuture<Void> read(MemoryRegion sink, long offset, int length, long remoteAddress, int remoteKey) {
        return transfers.post(WorkRequest.READ, sink.region, offset, length, remoteAddress, remoteKey);
    }

    /**
     * The next SEND from the peer, as a copy of its whole slot: the device is not known to tell a length, and what
     * follows the message is undefined. Until they are taken, messages fill the ring and then hold the peer back.
     * Those that came before the end of the connection can be taken after it. Cancelling the future loses none.
     */
    public CompletableFuture<byte[]> receive() {
        return transfers.receive();
    }
}
