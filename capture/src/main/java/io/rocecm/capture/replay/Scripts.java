package io.rocecm.capture.replay;

import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.mpa.Signature;
import io.rocecm.capture.packet.Dissector;
import io.rocecm.capture.packet.Host;
import io.rocecm.capture.packet.Layer;
import io.rocecm.capture.packet.Packet;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.ConnectionMessage;
import io.rocecm.codec.cm.Dreq;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.cm.Rej;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.cm.SidrRep;
import io.rocecm.codec.cm.SidrReq;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a capture's CM messages into scripts, and hands each over once nothing more is to be expected for it. Scripts that
 * bear on each other, because one reuses the other's queue pair, are handed over together.
 */
final class Scripts {
    /** About 100 MB, or 80,000 established connections. */
    private static final int MAX_HELD_MESSAGES = 250_000;

    private static final int MAX_ENDED = 4096;
    private static final int MAX_LINKED = 16;

    /** With how long a script may be silent and still go on. */
    private enum Phase {
        ENDED(Duration.ofSeconds(10).toNanos()),
        WAITING(Duration.ofMinutes(5).toNanos()),
        ESTABLISHED(Long.MAX_VALUE);

        final long patience;

        Phase(long patience) {
            this.patience = patience;
        }
    }

    private enum Space {
        CLIENT_ID,
        SERVER_ID,
        TRANSACTION,
        SIDR_ID,
        CLIENT_QP,
        SERVER_QP,
        AWAITED_DATA
    }

    private record Key(Space space, Host client, Host server, long value, long guid) {}

    private static final class Entry {
        final Script script;
        final List<Key> keys = new ArrayList<>();
        List<Entry> group = new ArrayList<>(List.of(this));
        Phase phase = Phase.WAITING;
        boolean ending;

        Entry(Script script) {
            this.script = script;
        }
    }

    private final Dissector dissector = new Dissector();
    private final Map<Key, Entry> entries = new HashMap<>();
    private final Map<Phase, Set<Entry>> longestSilentFirst = new EnumMap<>(Phase.class);
    private final Consumer<List<Script>> complete;
    private long now;
    private long count;
    private long unusedFrames;
    private int held;
    private boolean sawIwarp;

    Scripts(Consumer<List<Script>> complete) {
        this.complete = complete;
    }

    /** The time of the latest frame. */
    long now() {
        return now;
    }

    long count() {
        return count;
    }

    long unusedFrames() {
        return unusedFrames;
    }

    boolean sawIwarp() {
        return sawIwarp;
    }

    void add(CapturedFrame frame) {
        now = frame.hasTime() ? Math.max(now, frame.timeNanos()) : now;
        Packet packet = dissector.dissect(frame);
        if (packet.isCopy()) {
            return;
        }
        if (packet.kind() == Packet.Kind.CM) {
            if (!packet.has(Layer.MESSAGE, Rtu.REMOTE_COMM_ID) || !file(packet, packet.message())) {
                unusedFrames++;
            }
            handOverSilent();
        } else if (packet.kind() == Packet.Kind.TRANSPORT && !in(Phase.WAITING).isEmpty()) {
            onData(packet);
        } else if (packet.kind() == Packet.Kind.TCP && !sawIwarp) {
            sawIwarp = Signature.isMpa(packet);
        }
    }

    void finish() {
        List<Entry> rest = longestSilentFirst.values().stream()
                .flatMap(Set::stream)
                .sorted(Comparator.comparingLong(entry -> entry.script.number))
                .toList();
        rest.forEach(this::handOver);
    }

    private void onData(Packet packet) {
        Entry entry = find(Space.AWAITED_DATA, packet, Role.CLIENT, packet.destinationQp());
        if (entry != null && entry.phase == Phase.WAITING && !entry.ending && entry.script.earlyDataNanos.isEmpty()) {
            entry.script.earlyDataNanos = OptionalLong.of(now);
            move(entry, Phase.ESTABLISHED);
        }
    }

    /** False if the message belongs to no connection. */
    private boolean file(Packet packet, CmMessage body) {
        if (body instanceof Req req) {
            onReq(packet, req);
        } else if (body instanceof SidrReq request) {
            onSidr(packet, body, Role.CLIENT, request.requestId());
        } else if (body instanceof SidrRep reply) {
            onSidr(packet, body, Role.SERVER, reply.requestId());
        } else if (body instanceof ConnectionMessage ids) {
            if (!isKeepAlive(packet, body, ids)) {
                onFollowing(packet, body, ids);
            }
        } else {
            return false;
        }
        return true;
    }

    private void onReq(Packet packet, Req req) {
        Entry entry = find(Space.CLIENT_ID, packet, Role.CLIENT, req.localCommId());
        boolean repeat = entry != null
                && entry.script.opening().body() instanceof Req first
                && first.localQpn() == req.localQpn()
                && first.startingPsn() == req.startingPsn()
                && first.serviceId() == req.serviceId();
        if (entry == null || !repeat) {
            entry = start(packet, Role.CLIENT);
            name(entry, Space.CLIENT_ID, req.localCommId(), 0);
            name(entry, Space.TRANSACTION, packet.get(Layer.MAD, MadHeader.TRANSACTION_ID), 0);
            link(entry, name(entry, Space.CLIENT_QP, req.localQpn(), req.localCaGuid()));
        }
        append(entry, packet, req, Role.CLIENT);
    }

    private void onSidr(Packet packet, CmMessage body, Role sender, int requestId) {
        Entry known = find(Space.SIDR_ID, packet, sender, requestId);
        Entry entry = known == null ? start(packet, sender) : known;
        name(entry, Space.SIDR_ID, requestId, 0);
        append(entry, packet, body, sender);
    }

    private boolean isKeepAlive(Packet packet, CmMessage body, ConnectionMessage ids) {
        if (!(body instanceof Rep || body instanceof Rtu)) {
            return false;
        }
        Script asServer = confirmed(packet, Role.SERVER, ids.remoteCommId(), ids.localCommId());
        Script script =
                asServer != null ? asServer : confirmed(packet, Role.CLIENT, ids.localCommId(), ids.remoteCommId());
        if (script != null && script.firstProbe == null && body instanceof Rep) {
            Message message = Message.of(packet, body, now, asServer != null ? Role.SERVER : Role.CLIENT);
            script.firstProbe = Probes.isProbe(message, script) ? message : null;
        }
        return script != null && script.firstProbe != null;
    }

    private @Nullable Script confirmed(Packet packet, Role sender, int clientId, int serverId) {
        Entry entry = find(Space.CLIENT_ID, packet, sender, clientId);
        return entry != null && entry.script.has(MessageType.RTU) && entry.script.commId(Role.SERVER) == serverId
                ? entry.script
                : null;
    }

    /** Either id will do, so that a message with one wrong id is still held against its connection. */
    private void onFollowing(Packet packet, CmMessage body, ConnectionMessage ids) {
        Entry asClient = body instanceof Rep ? null : find(Space.CLIENT_ID, packet, Role.CLIENT, ids.localCommId());
        Entry asServer = body instanceof Rtu ? null : find(Space.CLIENT_ID, packet, Role.SERVER, ids.remoteCommId());
        if (asClient == null && asServer == null) {
            asClient = body instanceof Rep ? null : find(Space.SERVER_ID, packet, Role.CLIENT, ids.remoteCommId());
            asServer = body instanceof Rtu ? null : findByServer(packet, body, ids);
        }
        Role sender;
        Entry entry;
        if (asClient != null && (asServer == null || asClient.script.commId(Role.SERVER) == ids.remoteCommId())) {
            sender = Role.CLIENT;
            entry = asClient;
        } else if (asServer != null) {
            sender = Role.SERVER;
            entry = asServer;
        } else {
            // In mid-connection only these tell the two ends apart.
            sender = body instanceof Rtu || body instanceof Dreq ? Role.CLIENT : Role.SERVER;
            entry = start(packet, sender);
            name(entry, Space.CLIENT_ID, sender == Role.CLIENT ? ids.localCommId() : ids.remoteCommId(), 0);
        }
        if (body instanceof Rep rep && !entry.script.has(MessageType.REP)) {
            name(entry, Space.SERVER_ID, rep.localCommId(), 0);
            name(entry, Space.AWAITED_DATA, rep.localQpn(), 0);
            link(entry, name(entry, Space.SERVER_QP, rep.localQpn(), rep.localCaGuid()));
        }
        append(entry, packet, body, sender);
    }

    private @Nullable Entry findByServer(Packet packet, CmMessage body, ConnectionMessage ids) {
        Entry entry = find(Space.SERVER_ID, packet, Role.SERVER, ids.localCommId());
        if (entry != null || !(body instanceof Rep || body instanceof Rej || body instanceof Mra)) {
            return entry;
        }
        entry = find(Space.TRANSACTION, packet, Role.SERVER, packet.get(Layer.MAD, MadHeader.TRANSACTION_ID));
        return entry != null && entry.phase == Phase.WAITING ? entry : null;
    }

    private @Nullable Entry find(Space space, Packet packet, Role sender, long value) {
        Host source = packet.source();
        Host destination = packet.destination();
        return entries.get(
                sender == Role.CLIENT
                        ? new Key(space, source, destination, value, 0)
                        : new Key(space, destination, source, value, 0));
    }

    private Entry start(Packet packet, Role sender) {
        return new Entry(new Script(++count, packet, sender));
    }

    /** Returns whoever had that name before. */
    private @Nullable Entry name(Entry entry, Space space, long value, long guid) {
        Key key = new Key(space, entry.script.client, entry.script.server, value, guid);
        Entry before = entries.put(key, entry);
        if (before != entry) {
            entry.keys.add(key);
        }
        return before;
    }

    private static void link(Entry entry, @Nullable Entry older) {
        if (older != null && !older.ending && entry.group.size() == 1 && older.group.size() < MAX_LINKED) {
            entry.group = older.group;
            entry.group.add(entry);
        }
    }

    private void append(Entry entry, Packet packet, CmMessage body, Role sender) {
        if (entry.script.messages.size() == Script.MAX_MESSAGES) {
            entry.script.cutShort = true;
            return;
        }
        Message message = Message.of(packet, body, now, sender);
        entry.script.messages.add(message);
        held++;
        boolean ends = message.is(MessageType.REJ, MessageType.DREP, MessageType.SIDR_REP);
        entry.ending |= ends || message.is(MessageType.DREQ);
        if (ends) {
            move(entry, Phase.ENDED);
        } else if (message.is(MessageType.DREQ)) {
            move(entry, Phase.WAITING);
        } else {
            move(
                    entry,
                    message.is(MessageType.RTU) && !entry.script.has(MessageType.DREQ)
                            ? Phase.ESTABLISHED
                            : entry.phase);
        }
    }

    private void move(Entry entry, Phase phase) {
        in(entry.phase).remove(entry);
        entry.phase = phase;
        in(phase).add(entry);
    }

    private Set<Entry> in(Phase phase) {
        return longestSilentFirst.computeIfAbsent(phase, unused -> new LinkedHashSet<>());
    }

    private void handOverSilent() {
        for (Phase phase : Phase.values()) {
            Set<Entry> queue = in(phase);
            while (!queue.isEmpty()) {
                Entry oldest = queue.iterator().next();
                boolean over = now - oldest.script.last().nanos() > phase.patience
                        || (phase == Phase.ENDED && queue.size() > MAX_ENDED);
                if (!over && held <= MAX_HELD_MESSAGES) {
                    break;
                }
                oldest.script.cutShort |= !over && phase != Phase.ENDED;
                handOver(oldest);
            }
        }
    }

    /** A linked script waits for the last of its group. */
    private void handOver(Entry entry) {
        in(entry.phase).remove(entry);
        if (entry.group.stream().anyMatch(member -> in(member.phase).contains(member))) {
            return;
        }
        for (Entry member : entry.group) {
            member.keys.forEach(key -> entries.remove(key, member));
            held -= member.script.messages.size();
        }
        complete.accept(entry.group.stream()
                .map(member -> member.script)
                .sorted(Comparator.comparingLong(script -> script.number))
                .toList());
    }
}
