package io.rocecm.capture.mpa;

import io.netty.util.collection.LongObjectHashMap;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.capture.packet.TcpFields;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.iwarp.codec.MpaFrame;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the MPA connections among a capture's TCP segments, on any port, in bounded memory. Another connection is known
 * only from its SYN to its first byte; after that, each of its segments costs one look-up. Not thread-safe.
 */
public final class Sessions {
    public static final int MAX_OPEN = 50_000;
    /** Of segments out of order and unfinished FPDUs, in all connections together. */
    private static final int MAX_HELD_BYTES = 32 << 20;

    /** Sessions in one phase, the longest silent first. */
    static final class Phase {
        final Set<Session> members = new LinkedHashSet<>();
        final int limit;
        final long patienceNanos;

        Phase(int limit, Duration patience) {
            this.limit = limit;
            patienceNanos = patience.toNanos();
        }
    }

    /** One that is forgotten here is still found by its request. Linux repeats a SYN after up to 64 s. */
    private final Phase unknown = new Phase(4096, Duration.ofMinutes(2));

    private final Phase open = new Phase(MAX_OPEN, Duration.ofNanos(Long.MAX_VALUE));
    private final Phase ended = new Phase(2000, Duration.ofSeconds(10));
    private final List<Phase> phases = List.of(unknown, open, ended);
    private final LongObjectHashMap<Session> byEnds = new LongObjectHashMap<>();
    private final Set<Session> holders = new LinkedHashSet<>();
    private final Function<Session, Observer> observers;
    private final Consumer<Opening> failures;
    private long heldBytes;

    /**
     * Starts with no connections.
     *
     * @param observers asked once for each connection that turns out to be MPA
     * @param failures told of each SYN that was refused or never answered, whatever it was meant for
     */
    public Sessions(Function<Session, Observer> observers, Consumer<Opening> failures) {
        this.observers = observers;
        this.failures = failures;
    }

    /** Takes a TCP segment that is no copy, and returns its connection if that is MPA. */
    public @Nullable Session accept(Packet packet) {
        boolean syn = packet.get(Layer.TCP, TcpFields.SYN) != 0 && packet.get(Layer.TCP, TcpFields.ACK) == 0;
        if (!syn && byEnds.isEmpty() && !Signature.isMpa(packet)) {
            return null;
        }
        long source = endKey(packet, true);
        long destination = endKey(packet, false);
        Session session = byEnds.get(source + destination);
        if (session != null && (syn || session.hasEnded()) && reusesPorts(session, packet, syn)) {
            retire(session, false);
            session = null;
        }
        if (session == null) {
            if (!syn && !Signature.isMpa(packet)) {
                return null;
            }
            session = start(packet, syn, source, destination);
        }
        session.accept(packet, source == session.clientKey);
        file(session, new Moment(packet.frame().number(), packet.frame().timeNanos()));
        return session.isMpa() ? session : null;
    }

    /** The MPA connection that a TCP segment belongs to. It changes nothing, so it suits copies. */
    public @Nullable Session find(Packet packet) {
        Session session = byEnds.get(endKey(packet, true) + endKey(packet, false));
        return session != null && session.isMpa() ? session : null;
    }

    private static long endKey(Packet packet, boolean source) {
        long port = packet.get(Layer.TCP, source ? TcpFields.SOURCE_PORT : TcpFields.DESTINATION_PORT);
        if (packet.has(Layer.IPV4)) {
            return Keys.of(packet.get(Layer.IPV4, source ? Ipv4.SOURCE : Ipv4.DESTINATION), port);
        }
        ByteBuffer bytes = ByteBuffer.wrap(packet.bytes());
        int at = packet.offset(Layer.IPV6) + (source ? Ipv6.SOURCE : Ipv6.DESTINATION).offset();
        return Keys.of(bytes.getLong(at), bytes.getLong(at + Long.BYTES), port);
    }

    private static boolean reusesPorts(Session old, Packet packet, boolean syn) {
        TcpSegment segment = TcpSegment.of(packet);
        return (syn || Signature.keyOf(segment.captured()).orElse(null) == MpaFrame.Kind.REQUEST)
                && !old.client.startsAt(segment.sequence());
    }

    private Session start(Packet packet, boolean syn, long source, long destination) {
        TcpSegment first = TcpSegment.of(packet);
        MpaFrame.Kind key =
                syn ? MpaFrame.Kind.REQUEST : Signature.keyOf(first.captured()).orElse(null);
        int sourcePort = packet.getInt(Layer.TCP, TcpFields.SOURCE_PORT);
        int destinationPort = packet.getInt(Layer.TCP, TcpFields.DESTINATION_PORT);
        boolean fromClient = key == null ? sourcePort > destinationPort : key == MpaFrame.Kind.REQUEST;
        Opening opening = fromClient
                ? new Opening(packet.source(), packet.destination(), destinationPort, first.at())
                : new Opening(packet.destination(), packet.source(), sourcePort, first.at());
        Session session = new Session(source + destination, fromClient ? source : destination, opening, observers);
        if (key == null) {
            session.joinInMidStream();
        } else if (!fromClient) {
            session.client.missFrame(true);
        }
        byEnds.put(session.key, session);
        return session;
    }

    private void file(Session session, Moment now) {
        if (session.isOfNoInterest()) {
            forget(session);
            return;
        }
        leavePhase(session);
        session.lastNanos = now.nanos();
        session.phase = session.hasEnded() ? ended : session.isMpa() ? open : unknown;
        session.phase.members.add(session);
        countHeld(session, session.heldBytes());
        while (heldBytes > MAX_HELD_BYTES) {
            Session longest = holders.iterator().next();
            longest.client.dropHeldBytes(now);
            longest.server.dropHeldBytes(now);
            countHeld(longest, 0);
        }
        for (Phase phase : phases) {
            retireDue(phase, now.nanos());
        }
    }

    private void countHeld(Session session, int bytes) {
        if (bytes != session.countedBytes) {
            heldBytes += bytes - session.countedBytes;
            session.countedBytes = bytes;
            holders.remove(session);
            if (bytes > 0) {
                holders.add(session);
            }
        }
    }

    private void retireDue(Phase phase, long now) {
        while (!phase.members.isEmpty()) {
            Session oldest = phase.members.iterator().next();
            if (phase.members.size() <= phase.limit && now - oldest.lastNanos <= phase.patienceNanos) {
                return;
            }
            retire(oldest, phase == open);
        }
    }

    /** Retires those that are kept only in case their last segments are repeated. */
    public void retireEnded() {
        List.copyOf(ended.members).forEach(session -> retire(session, false));
    }

    public void retireAll() {
        byEnds.values().stream()
                .sorted(Comparator.comparingLong(session -> session.opening.start.frame()))
                .toList()
                .forEach(session -> retire(session, false));
    }

    private void retire(Session session, boolean crowdedOut) {
        forget(session);
        session.finish(crowdedOut);
        if (!session.isMpa() && session.hasFailedToOpen()) {
            failures.accept(session.opening);
        }
    }

    private void forget(Session session) {
        byEnds.remove(session.key);
        leavePhase(session);
        countHeld(session, 0);
    }

    private void leavePhase(Session session) {
        if (session.phase != null) {
            session.phase.members.remove(session);
        }
    }
}
