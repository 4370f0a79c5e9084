package io.rocecm.testkit.conform;

import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.internal.Psn;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The data traffic of one connection: what has been sent and taken, and what waits unread. Its PSNs count from the first of
 * their direction.
 */
final class DataChannel implements Amount.Scope {
    private static final int MAX_KEPT = 8192;

    /** A packet from the peer. A repeat is a request whose PSN has come before, or is one of an earlier READ's. */
    record Heard(TransportPacket packet, long time, boolean repeat) {}

    /**
     * A request, and the PSNs that it takes.
     *
     * @param position where its first byte lies in the patterns of {@link Payload}
     * @param resumed whether it is a READ that asks for the rest of an earlier one
     */
    record Request(long psn, int packets, long length, long position, boolean resumed) {
        static final Request NONE = new Request(-1, 1, 0, 0, false);

        long last() {
            return psn + packets - 1;
        }
    }

    final Deque<Heard> responses = new ArrayDeque<>();
    final Deque<Heard> requests = new ArrayDeque<>();
    /** Our READs whose responses no step has taken. */
    final Deque<Request> reads = new ArrayDeque<>();

    final Map<DataType, Draft> drafts = new EnumMap<>(DataType.class);
    /** The packets of the peer's latest request of each type that a step took. */
    final Map<DataType, List<TransportPacket>> taken = new EnumMap<>(DataType.class);

    Request lastSent = Request.NONE;
    Request lastRead = Request.NONE;
    Request lastTaken = Request.NONE;
    Request readToAnswer = Request.NONE;
    long nextOwn;
    long nextPeer;
    long messagesTaken;
    /** Bytes that the peer may still be working through. */
    long backlog;

    private final Supplier<DataPeer.Link> link;
    private final Optional<DataPeer.Region> region;
    private final Set<Integer> requestPsns = new HashSet<>();
    private long salt;
    private boolean used;
    private long acknowledged = -1;
    private long refused = Long.MIN_VALUE;
    private long msn;
    private long highestRequest = -1;
    private long highestAnswered = -1;

    DataChannel(Supplier<DataPeer.Link> link, Optional<DataPeer.Region> region) {
        this.link = link;
        this.region = region;
    }

    DataPeer.Link link() {
        return link.get();
    }

    /** A step is about to use it, with patterns that depend on this number. */
    DataChannel use(long patternSalt) {
        used = true;
        salt = patternSalt;
        return this;
    }

    boolean isUsed() {
        return used;
    }

    long salt() {
        return salt;
    }

    int packetsFor(long bytes) {
        int mtu = link().mtu();
        return (int) Math.max(1, (bytes + mtu - 1) / mtu);
    }

    long psnOf(TransportPacket packet) {
        return Psn.ahead(packet.frame().bth().psn(), packet.isResponse() ? link().peerPsn() : link().ownPsn());
    }

    void onHeard(TransportPacket packet, long time) {
        if (packet.is(DataType.CNP)) {
            return;
        }
        long psn = psnOf(packet);
        Deque<Heard> queue = packet.isResponse() ? responses : requests;
        if (packet.isResponse()) {
            boolean refusal = packet.is(DataType.NAK) || packet.is(DataType.RNR);
            highestAnswered = Math.max(highestAnswered, refusal ? -1 : psn);
        } else {
            highestRequest = Math.max(highestRequest, psn);
        }
        if (queue.size() < MAX_KEPT) {
            boolean repeat = !packet.isResponse()
                    && (!requestPsns.add(packet.frame().bth().psn()) || (psn >= 0 && psn < nextPeer));
            queue.add(new Heard(packet, time, repeat));
        }
    }

    void onResponseTaken(TransportPacket packet) {
        long psn = psnOf(packet);
        boolean refusal = packet.is(DataType.NAK) || packet.is(DataType.RNR);
        acknowledged = Math.max(acknowledged, refusal ? psn - 1 : psn);
        refused = refusal ? psn : refused;
        msn = DataField.MSN.read(packet.frame()).orElse(msn);
    }

    /** Whether a response only confirms what a step has seen confirmed. A peer may do that whenever it likes. */
    boolean isOldNews(TransportPacket response) {
        return used && response.is(DataType.ACK) && psnOf(response) <= acknowledged;
    }

    boolean repeatsNak(TransportPacket response) {
        return psnOf(response) == refused
                && DataField.SYNDROME.read(response.frame()).orElse(0L) == Aeth.NAK_SEQUENCE_ERROR;
    }

    /** The first response that says something new. */
    Optional<TransportPacket> news() {
        return responses.stream()
                .map(Heard::packet)
                .filter(packet -> !isOldNews(packet))
                .findFirst();
    }

    void forgetRepeats() {
        requests.removeIf(Heard::repeat);
    }

    /** Where both directions go on, if the connection outlives the scenario. */
    DataPeer.Link continued() {
        DataPeer.Link old = link();
        return new DataPeer.Link(
                old.peerQpn(),
                Psn.plus(old.peerPsn(), highestAnswered + 1),
                old.ownQpn(),
                Psn.plus(old.ownPsn(), highestRequest + 1),
                old.mtu(),
                old.depth());
    }

    boolean hasRegion() {
        return region.isPresent();
    }

    @Override
    public long get(Amount.Variable variable) throws Setback {
        return switch (variable) {
            case MTU -> link().mtu();
            case ADDRESS -> region().address();
            case KEY -> Integer.toUnsignedLong(region().key());
            case SIZE -> region().size();
            case QPN -> link().peerQpn();
            case DEPTH -> link().depth();
            case MSN -> msn;
            case HEARD -> highestRequest;
            case WRAP -> Psn.COUNT - Psn.plus(link().peerPsn(), nextOwn);
        };
    }

    private DataPeer.Region region() throws Setback {
        return region.orElseThrow(() -> Setback.skip(0, "it needs a region of the peer's memory (--region)"));
    }
}
